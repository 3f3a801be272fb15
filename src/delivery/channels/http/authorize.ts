import { unescape as percentDecode } from 'node:querystring'
import { USER_AGENT } from '../../../runtime/package.ts'
import type { Watcher } from '../../../settings/compile.ts'
import type { OutgoingRequest } from '../channel.ts'
import { signatureHeaders } from './signing.ts'

/** Adds Basic credentials, a fresh signature and Fanpost's own headers. In place: they are this attempt's own copy. */
export function authorize(watcher: Watcher, { url, headers, body }: OutgoingRequest, key: string): void {
  const { auth, signing } = watcher.delivery
  const credentials = auth?.scheme === 'basic' ? basicAuthorization(auth.username, auth.password ?? '') : undefined
  Object.assign(headers, credentials ?? (headers.authorization === undefined ? urlCredentials(url) : undefined))
  if (signing) {
    const secrets = signing.secrets.flatMap((name) => watcher.secrets.get(name) ?? [])
    Object.assign(headers, signatureHeaders(key, body ?? '', secrets, Date.now()))
  }
  headers['user-agent'] = USER_AGENT
  headers['idempotency-key'] = key
}

export function basicAuthorization(username: string, password: string): { authorization: string } {
  return { authorization: `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}` }
}

/** `https://user:password@host` means Basic authentication, as it does to curl. */
function urlCredentials(url: string): { authorization: string } | undefined {
  if (!url.includes('@') || !URL.canParse(url)) return undefined
  const { username, password } = new URL(url)
  return username || password ? basicAuthorization(percentDecode(username), percentDecode(password)) : undefined
}
