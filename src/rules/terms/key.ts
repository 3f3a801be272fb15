import { firstIdAt } from '../../model/ids.ts'
import type { Cancellation } from '../../model/terms.ts'
import { at, type Context, checkField, report } from '../context.ts'
import { type Field, FieldError, type Fields, requireField, textOf } from '../fields.ts'
import type { RoutedEvent } from '../routing.ts'
import type { CancelOutput } from './schemas.ts'

const MAX_PART_LENGTH = 1024

export function compileKey(key: Field[], context: Context): (fields: Fields) => string[] {
  for (const [index, field] of key.entries()) checkField(field, at(context, index))
  return (fields) =>
    key.map((field) => {
      const part = textOf(requireField(fields, field, '`key`'))
      if (part.length <= MAX_PART_LENGTH) return part
      throw new FieldError(
        'too_large',
        `${field.text} is longer than the ${MAX_PART_LENGTH} characters that a part of \`key\` may have`,
      )
    })
}

export function compileCancel(
  cancel: CancelOutput,
  watcher: { id: string; rules: { id: string; key?: Field[] }[] },
  context: Context,
): (fields: Fields, event: RoutedEvent) => Cancellation {
  const keyed = watcher.rules.filter(({ key }) => key)
  const target = keyed.find(({ id }) => id === cancel.rule)
  if (!target) {
    const mend = keyed.length > 0 ? `use one of: ${keyed.map(({ id }) => id).join(', ')}` : 'give that Rule a `key`'
    report(at(context, 'rule'), `this Watcher has no Rule "${cancel.rule}" with a \`key\`; ${mend}`)
  } else if (target.key?.length !== cancel.key.length) {
    report(
      at(context, 'key'),
      `must have as many fields as the key of "${cancel.rule}": ${target.key?.map(({ text }) => text).join(', ')}`,
    )
  }

  const findKey = compileKey(cancel.key, at(context, 'key'))
  return (fields, event) => ({
    watcher: watcher.id,
    rule: cancel.rule,
    key: findKey(fields),
    before: cancel.for ? firstIdAt(event.receivedAt.getTime() + cancel.for) : event.id,
  })
}
