import type { ArchivedTable } from '../model/jobs.ts'

/** Something that can be counted by its value, in the SQL of each store. */
export interface Fact {
  table: ArchivedTable
  postgres: Reading
  clickhouse: Reading & { watcher?: string }
}

interface Reading {
  value: string
  join?: string
  where?: string
}

const RECEIPTS: Reading = {
  where: `result = 'matched'`,
  value: `case when status = 'bounced' and not permanent then 'soft_bounced' else status end`,
}

export const FACTS = {
  /** The only one without a Watcher. */
  verdicts: { table: 'events', postgres: { value: 'status' }, clickhouse: { value: 'status' } },

  /** A Watcher's own `matched` only says that its Rules were tried, and their decisions are counted. */
  decisions: {
    table: 'events',
    postgres: {
      join: ', json_to_recordset(decisions) as decision(watcher text, rule text, outcome text)',
      where: `(rule is not null or outcome <> 'matched')`,
      value: 'outcome',
    },
    clickhouse: {
      join: `ARRAY JOIN JSONExtract(decisions, 'Array(Tuple(watcher String, rule Nullable(String), outcome String))') AS decision`,
      where: `(decision.2 IS NOT NULL OR decision.3 != 'matched')`,
      value: 'decision.3',
      watcher: 'decision.1',
    },
  },

  postbacks: { table: 'postbacks', postgres: { value: 'status' }, clickhouse: { value: 'status' } },

  /** Counted under the event whose postback they are about. */
  receipts: { table: 'receipts', postgres: RECEIPTS, clickhouse: RECEIPTS },

  /**
   * Milliseconds from arrival to delivery, cut to two digits: unlike percentiles, such counts add up across stores.
   * A replay's time would only tell when an operator came to it.
   */
  latencies: {
    table: 'postbacks',
    postgres: {
      join: `, cast(greatest(0, round(extract(epoch from finished_at - received_at) * 1000)) as text) as ms`,
      where: `status = 'delivered' and replay_of is null`,
      value: `rpad(left(ms, 2), length(ms), '0')`,
    },
    clickhouse: {
      where: `status = 'delivered' and replay_of is null`,
      value: `rightPad(left(toString(greatest(0, dateDiff('millisecond', received_at, finished_at))) AS ms, 2), length(ms), '0')`,
    },
  },
} satisfies Record<string, Fact>
