import type postgres from 'postgres'
import { arrayOf, type Queryable, type Transaction } from '../stores/postgres.ts'
import type { KeyedPostback } from './key-state.ts'

export interface ClaimRequest {
  id: string
  /** A postback that has since moved to another job is left alone. */
  job_id: string
  lease_ms: number
  /** A lease that ran out is taken over only while the postback has had fewer attempts than this. */
  repeat_below: number
}

export interface ClaimedPostback {
  id: string
  request: string
  attempt: number
  received_at: Date
  expires_at: Date | null
  has_key: boolean
  /** Milliseconds on the database's clock. */
  claimed_at: number
}

/**
 * Writes the lease and the attempt. The attempt's outcome is `unknown` until its result is recorded.
 * A caller that has checked nothing names its `untroubledWatchers`: it then gets no postback that has terms, and none
 * at all if one of those Watchers turns out to be paused, held or failing.
 */
export function claimPostbacks(
  sql: Queryable,
  leaseToken: string,
  wanted: ClaimRequest[],
  untroubledWatchers: string[] = [],
): postgres.PendingQuery<ClaimedPostback[]> {
  const ids = arrayOf(wanted.map((request) => request.id))
  return sql<ClaimedPostback[]>`
    update fanpost.postbacks
    set status = 'sending',
        lease_token = ${leaseToken},
        lease_until = now() + wanted.lease_ms * interval '1 millisecond',
        attempts = attempts || (
          select jsonb_build_object('started_at', date_trunc('ms', statement_timestamp()), 'outcome', 'unknown')),
        version = version + 1
    from unnest(
      ${ids}::uuid[],
      ${arrayOf(wanted.map((request) => request.job_id))}::uuid[],
      ${arrayOf(wanted.map((request) => request.lease_ms))}::integer[],
      ${arrayOf(wanted.map((request) => request.repeat_below))}::integer[]
    ) as wanted(id, job_id, lease_ms, repeat_below)
    where postbacks.id = any(${ids}::uuid[]) and postbacks.id = wanted.id
      and postbacks.job_id = wanted.job_id
      and (status = 'pending'
           or status = 'sending' and lease_until <= now() and jsonb_array_length(attempts) < wanted.repeat_below)
      and (terms is null or ${untroubledWatchers.length === 0}::boolean)
      and not exists (
        select from fanpost.watcher_states
        where watcher = any(${arrayOf(untroubledWatchers)}::text[])
          and (pause_cause is not null or held_until > now() or failures > 0))
    returning postbacks.id, request, received_at, expires_at, key is not null as has_key,
              jsonb_array_length(attempts) as attempt,
              (select date_part('epoch', statement_timestamp()) * 1000) as claimed_at`
}

/** Of postbacks that could not be claimed, those under another worker's lease, with the milliseconds it has left. */
export async function findLeases(tx: Transaction, ids: string[]): Promise<Map<string, number>> {
  const rows = await tx<{ id: string; left_ms: number }[]>`
    select id, ceil(extract(epoch from lease_until - now()) * 1000)::float8 as left_ms
    from fanpost.postbacks
    where id = any(${arrayOf(ids)}::uuid[]) and status = 'sending'`
  return new Map(rows.map((row) => [row.id, row.left_ms]))
}

export interface Claimable extends KeyedPostback {
  watcher: string
  status: 'pending' | 'sending'
  job_id: string
  key: string | null
  /** Why it was last made to wait. */
  reason: string | null
}

/** Of these postbacks, those that have terms and are under no live lease, oldest first. */
export function readClaimableWithTerms(tx: Transaction, ids: string[]): Promise<Claimable[]> {
  return tx<Claimable[]>`
    select id, event_id, watcher, rule, status, terms::json, job_id, key, reason
    from fanpost.postbacks
    where id = any(${arrayOf(ids)}::uuid[]) and terms is not null
      and (status = 'pending' or status = 'sending' and lease_until <= now())
    order by id`
}
