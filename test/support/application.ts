import postgres from 'postgres'
import { onTestFinished } from 'vitest'
import { outboxSql } from '../../src/intake/readers/outbox.ts'
import { createDatabase } from './postgres.ts'
import { eventually } from './wait.ts'

/** An application's own database, with an outbox. Call it before starting Fanpost, so that its slots are dropped after. */
export async function createApplication(url?: string) {
  const own = url ?? (await createDatabase())
  const sql = postgres(own, { max: 4, onnotice: () => {} })
  onTestFinished(async () => {
    await eventually(
      () =>
        sql`select pg_drop_replication_slot(slot_name) from pg_replication_slots where database = current_database()`,
    )
    await sql.end({ timeout: 1 })
  })
  await sql.unsafe(outboxSql('fanpost_outbox'))
  return {
    url: own,
    sql,
    /** For `settingsWith`: a source that takes no requests, and has only its rows' own duplicate keys. */
    source: (reader: object) => ({ keys: undefined, dedupe: undefined, secrets: { app: own }, ...reader }),
    write: (payload: object | string, tx: postgres.ISql = sql) =>
      tx`insert into fanpost_outbox (payload) values (${typeof payload === 'string' ? payload : JSON.stringify(payload)}::text::json)`,
  }
}
