import { isNumber, LosslessNumber } from 'lossless-json'
import type postgres from 'postgres'
import { JsonError, parseJson, stringifyJson, type Value } from '../../rules/json.ts'
import type { Row } from './reader.ts'

/** A column's JSON lies this far down in the payload, which may be 64 levels deep. */
const MAX_COLUMN_DEPTH = 62

function typeOf(oids: number[], parse: (text: string) => Value): postgres.PostgresType<Value> {
  return { to: 25, from: oids, serialize: String, parse }
}

/** By type id. The client's own parsers round numbers, drop microseconds and read times in this host's zone. */
export const EXACT_TYPES = {
  number: typeOf([20, 21, 23, 26, 700, 701, 1700], (text) => (isNumber(text) ? new LosslessNumber(text) : text)),
  json: typeOf([114, 3802], jsonOrText),
  date: typeOf([1082, 1114, 1184], (text) => text.replace(/^(\S+) (?=\d)/, '$1T').replace(/\+00$/, 'Z')),
  bytea: typeOf([17], (text) => text),
}

/** `place` counts the changes of its transaction. The time tells apart the positions of a database and its restored copy. */
export function rowOfChange(values: postgres.Row | null, change: postgres.ReplicationEvent, place: number): Row {
  const { schema, table } = change.relation
  const committed_at = change.time?.toISOString() ?? ''
  const payload = { schema, table, operation: change.command, ...rowsOf(values, change), committed_at }
  return {
    method: 'CDC',
    identity: [change.lsn ?? '', place, committed_at],
    json: stringifyJson(payload),
    type: `${table}.${change.command}`,
    schemaVersion: null,
    headers: { 'fanpost-lsn': change.lsn ?? '', 'fanpost-place': String(place) },
  }
}

function rowsOf(values: postgres.Row | null, change: postgres.ReplicationEvent): object {
  if (change.command === 'insert' || change.command === 'truncate') return { new: values, old: null }
  // Beside an old key, PostgreSQL sends every other column as null, whatever it held.
  const known = (row: postgres.Row | null): postgres.Row | null =>
    row && change.key ? Object.fromEntries(change.relation.keys.map(({ name }) => [name, row[name]])) : row
  if (change.command === 'delete') return { new: null, old: known(values) }

  // A large value that an update left alone is not sent again.
  const old = known(change.old)
  const entries = Object.entries(values ?? {}).map(([name, value]) => [name, value === undefined ? old?.[name] : value])
  const unchanged = entries.filter(([, value]) => value === undefined).map(([name]) => name)
  return { new: Object.fromEntries(entries), old, unchanged: unchanged.length > 0 ? unchanged : undefined }
}

/** A parser that throws would stop the stream for good. */
function jsonOrText(text: string): Value {
  try {
    return parseJson(text, MAX_COLUMN_DEPTH)
  } catch (error) {
    if (error instanceof JsonError) return text
    throw error
  }
}
