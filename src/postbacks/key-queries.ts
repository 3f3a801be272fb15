import { arrayOf, type Queryable, type Transaction } from '../stores/postgres.ts'
import type { KeyedPostback } from './key-state.ts'

/** How long a key is remembered after its last postback was due, or its last cancellation came. */
export const KEY_LIFETIME_MS = 30 * 86_400_000

export interface Unfinished extends KeyedPostback {
  key: string
  watcher: string
  status: 'pending' | 'sending'
}

export async function readUnfinished(sql: Queryable, keys: string[]): Promise<Unfinished[]> {
  if (keys.length === 0) return []
  return sql<Unfinished[]>`
    select id, event_id, watcher, rule, key, terms::json, status
    from fanpost.postbacks
    where key = any(${arrayOf(keys)}::text[]) and key is not null and archived_at is null and finished_at is null`
}

/** Those that have a send under a live lease. */
export async function findKeysInFlight(tx: Transaction, keys: string[]): Promise<Set<string>> {
  if (keys.length === 0) return new Set()
  const rows = await tx<{ key: string }[]>`
    select key from fanpost.postbacks
    where key = any(${arrayOf(keys)}::text[]) and key is not null and archived_at is null
      and status = 'sending' and lease_until > now()`
  return new Set(rows.map(({ key }) => key))
}

interface KeySend extends KeyedPostback {
  key: string
}

export async function readKeySends(sql: Queryable, keys: string[]): Promise<KeySend[]> {
  if (keys.length === 0) return []
  return sql<KeySend[]>`
    select postback_id as id, event_id, rule, key, json_build_object('revived', revived) as terms
    from fanpost.key_sends where key = any(${arrayOf(keys)}::text[])`
}

/** `terms` is searched as text, since PostgreSQL's JSON refuses the NUL that a key may hold. */
export async function noteKeySends(tx: Transaction, postbackIds: string[]): Promise<void> {
  if (postbackIds.length === 0) return
  await tx`
    insert into fanpost.key_sends (key, postback_id, event_id, rule, revived, expires_at)
    select key, id, event_id, rule, replay_of is not null and strpos(terms, '"revived":true') > 0,
           now() + ${KEY_LIFETIME_MS}::float8 * interval '1 millisecond'
    from fanpost.postbacks
    where id = any(${arrayOf(postbackIds)}::uuid[])
    on conflict do nothing`
}
