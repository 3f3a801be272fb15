import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { textOf } from '../../../rules/fields.ts'
import { stringifyJson, type ValueObject } from '../../../rules/json.ts'
import { ApiError } from '../data/api.ts'
import { EVENT_FIELDS } from '../data/choices.ts'
import { queryClient, useAction, useFullAccess } from '../data/queries.ts'
import { saveItem } from '../data/settings.ts'
import { changed } from '../data/values.ts'
import { FormContext } from '../form/context.ts'
import { Form } from '../kit/inputs.tsx'
import { Card } from '../kit/layout.tsx'
import { useLeaveGuard } from '../kit/leave-guard.ts'
import { SaveFailure } from '../kit/save-failure.tsx'
import { toast } from '../kit/toasts.tsx'
import type { Kind } from './items.ts'
import { errorsOf, tidied } from './sections/all.ts'
import type { Section, SectionProps } from './sections/section.ts'

interface SettingsFormProps {
  kind: Kind
  stored: ValueObject
  platform?: ValueObject | undefined
  sections: Section[]
  about?: string
}

interface Edit {
  /** The stored item when the edit began. */
  base: ValueObject
  item: ValueObject
}

/** Edits a copy of the stored item in place, so a setting that no section shows is saved as it was. */
export function SettingsForm({ kind, stored, platform, sections, about }: SettingsFormProps): JSX.Element {
  const canChange = useFullAccess()
  const [edit, setEdit] = useState<Edit>()
  useLeaveGuard(edit !== undefined)
  const { base, item } = edit ?? { base: stored, item: stored }
  const save = useAction(async (over: ValueObject) => {
    // Keys are not this form's to change, not even when it saves over somebody else's edit.
    await saveItem(kind, textOf(stored.id), changed(tidied(sections, item), { keys: over.keys }), over)
    await queryClient.invalidateQueries({ queryKey: ['settings'] })
    setEdit(undefined)
    toast('Saved')
  })
  const discard = (): void => {
    save.reset()
    setEdit(undefined)
    queryClient.invalidateQueries({ queryKey: ['settings'] })
  }
  const change: SectionProps['change'] = (changes) =>
    setEdit((current) => {
      const next = { base: current?.base ?? stored, item: changed(current?.item ?? stored, changes) }
      return stringifyJson(next.item) === stringifyJson(next.base) ? undefined : next
    })
  const props = { item, stored: base, platform, change, errorAt: errorsOf(save.error) }
  const problems = save.error instanceof ApiError ? save.error.errors : []

  return (
    <Form onSubmit={() => edit && save.mutate(base)}>
      <Card flush title="Settings" about={about}>
        <fieldset disabled={!canChange || save.isPending}>
          <FormContext.Provider value={{ problems, fields: EVENT_FIELDS, secrets: [], preset: undefined }}>
            {sections.map((section) => (
              <SectionFields key={section.title} section={section} {...props} />
            ))}
          </FormContext.Provider>
        </fieldset>
      </Card>
      {edit && (
        <div class="sources-save stack">
          <SaveFailure error={save.error} conflict={{ takeTheirs: discard, overwrite: save.mutate }} />
          <div class="row">
            <span class="grow muted">You have unsaved changes.</span>
            <button type="button" onClick={discard}>
              Discard
            </button>
            <button type="submit" class="primary" disabled={save.isPending}>
              Save
            </button>
          </div>
        </div>
      )}
    </Form>
  )
}

export function SectionFields({ section, ...props }: SectionProps & { section: Section }): JSX.Element {
  return (
    <div class="sources-section">
      <div>
        <h3>{section.title}</h3>
        <p class="muted">{section.about}</p>
      </div>
      <div class="stack">
        <section.Fields {...props} />
      </div>
    </div>
  )
}
