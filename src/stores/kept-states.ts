import { arrayOf, type Transaction } from './postgres.ts'

/** Tables that keep a small JSON state under each key, until cleanup finds it expired. */
type StateTable = 'key_states' | 'rate_windows'

/** Locks states until the commit, in one order everywhere, and makes those that are new. */
export async function lockStates<State>(
  tx: Transaction,
  table: StateTable,
  keys: string[],
): Promise<Map<string, State>> {
  if (keys.length === 0) return new Map()
  const rows = await tx<{ key: string; state: State }[]>`
    insert into fanpost.${tx(table)} as kept (key, expires_at)
    select key, now() from unnest(${arrayOf([...new Set(keys)])}::text[]) as key order by key
    on conflict (key) do update set state = kept.state
    returning key, state`
  return new Map(rows.map(({ key, state }) => [key, state]))
}

/** The states must be locked. A state's life is never shortened. */
export async function saveStates(
  tx: Transaction,
  table: StateTable,
  states: { key: string; state: object; expires_at: Date }[],
): Promise<void> {
  if (states.length === 0) return
  await tx`
    update fanpost.${tx(table)} as kept
    set state = saved.state, expires_at = greatest(kept.expires_at, saved.expires_at)
    from json_to_recordset(${JSON.stringify(states)}::text::json) as saved(key text, state jsonb, expires_at timestamptz)
    where kept.key = any(${arrayOf(states.map(({ key }) => key))}::text[]) and kept.key = saved.key`
}
