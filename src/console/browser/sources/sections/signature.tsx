import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { textOf } from '../../../../rules/fields.ts'
import { isValueObject, type Value } from '../../../../rules/json.ts'
import { changed, listOf, objectOf } from '../../data/values.ts'
import { SelectField, TextField } from '../../kit/inputs.tsx'
import { AddButton, Inheritable, ListField, RemoveButton } from './controls.tsx'
import type { Section, SectionProps } from './section.ts'

const SCHEMES: [string, string][] = [
  ['hmac', 'HMAC of the body'],
  ['stripe', 'Stripe'],
  ['standard_webhooks', 'Standard Webhooks'],
]
const FIRST_SECRET = 'signing'

export const signatureSection: Section = {
  title: 'Signature',
  about: 'For platforms that sign their requests. A source with a key and a signature needs both.',
  Fields(props) {
    const [known] = secretNames(props)
    // A new signature brings a box for its secret, unless there is a secret already.
    const change: SectionProps['change'] = (changes) => {
      const needsBox = known === undefined && isValueObject(changes.signature)
      props.change(needsBox ? { ...changes, secrets: { [FIRST_SECRET]: '' } } : changes)
    }
    return (
      <Inheritable
        {...props}
        change={change}
        name="signature"
        label="Signature"
        choices={['Do not check', 'Check a signature']}
        blank={{ scheme: 'hmac', secrets: [known ?? FIRST_SECRET] }}
        describe={(value) => textOf(objectOf(value).scheme)}
      >
        <SignatureFields {...props} />
      </Inheritable>
    )
  },
}

function SignatureFields(props: SectionProps): JSX.Element {
  const signature = objectOf(props.item.signature)
  const set = (changes: Record<string, Value | undefined>): void =>
    props.change({ signature: changed(signature, changes) })
  const bind = (name: string, fallback = '') => ({
    value: textOf(signature[name]) || fallback,
    error: props.errorAt('signature', name),
    onChange: (text: string) => set({ [name]: text || undefined }),
  })
  // Each scheme refuses the other's options.
  const setScheme = (scheme: string): void =>
    set(
      scheme === 'hmac'
        ? { scheme, tolerance: undefined }
        : { scheme, header: undefined, prefix: undefined, algorithm: undefined, encoding: undefined },
    )
  return (
    <>
      <SelectField label="Scheme" options={SCHEMES} {...bind('scheme')} onChange={setScheme} />
      {signature.scheme === 'hmac' ? (
        <div class="columns">
          <TextField label="Header" mono required placeholder="x-signature" {...bind('header')} />
          <TextField label="Prefix" mono placeholder="none, or such as sha256=" {...bind('prefix')} />
          <SelectField label="Algorithm" options={['sha1', 'sha256', 'sha512']} {...bind('algorithm', 'sha256')} />
          <SelectField label="Encoding" options={['hex', 'base64']} {...bind('encoding', 'hex')} />
        </div>
      ) : (
        <TextField label="Tolerance" placeholder="5m" hint="How old a signature may be." {...bind('tolerance')} />
      )}
      <p class="muted">The names of the secrets that may have signed it. Any one will do.</p>
      <ListField
        label="Signing secret"
        placeholder={FIRST_SECRET}
        suggestions={secretNames(props)}
        values={signature.secrets}
        errorAt={(index) => props.errorAt('signature', 'secrets', index)}
        onChange={(secrets) => set({ secrets })}
      />
    </>
  )
}

function secretNames({ item, platform }: SectionProps): string[] {
  return Object.keys({ ...objectOf(platform?.secrets), ...objectOf(item.secrets) })
}

export const secretsSection: Section = {
  title: 'Secrets',
  about: 'Signing secrets and database URLs. They are stored encrypted and never shown again.',
  Fields: SecretsFields,
  /** A box that was never filled in, and that no signature names, is no secret. */
  tidy(item) {
    const named = listOf(objectOf(item.signature).secrets)
    const all = Object.entries(objectOf(item.secrets))
    const kept = all.filter(([name, value]) => value !== '' || named.includes(name))
    if (kept.length === all.length) return item
    return changed(item, { secrets: kept.length > 0 ? Object.fromEntries(kept) : undefined })
  },
}

function SecretsFields({ item, stored, platform, change, errorAt }: SectionProps): JSX.Element {
  const [newName, setNewName] = useState('')
  const secrets = objectOf(item.secrets)
  const kept = new Map(Object.entries(objectOf(stored.secrets)))
  const inherited = Object.keys(objectOf(platform?.secrets)).filter((name) => !Object.hasOwn(secrets, name))
  const set = (name: string, value: Value | undefined): void => change({ secrets: changed(secrets, { [name]: value }) })
  const add = (): void => {
    const name = newName.trim() || FIRST_SECRET
    if (!Object.hasOwn(secrets, name)) set(name, kept.get(name) ?? '')
    setNewName('')
  }
  return (
    <>
      {Object.entries(secrets).map(([name, value]) => (
        <div key={name} class="sources-entry labelled">
          <TextField
            label={`Value of ${name}`}
            type="password"
            placeholder={kept.has(name) ? 'Stored. Type to replace it.' : undefined}
            value={typeof value === 'string' ? value : ''}
            error={errorAt('secrets', name)}
            onChange={(text) => set(name, text || (kept.get(name) ?? ''))}
          />
          <RemoveButton what={`secret ${name}`} onClick={() => set(name, undefined)} />
        </div>
      ))}
      {inherited.length > 0 && <p class="muted">From the platform: {inherited.join(', ')}</p>}
      <div class="row">
        <TextField label="Name of a new secret" hideLabel placeholder="Name" value={newName} onChange={setNewName} />
        <AddButton what="secret" onClick={add} />
      </div>
    </>
  )
}
