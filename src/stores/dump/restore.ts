import { createReadStream, existsSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import * as v from 'valibot'
import type { Log } from '../../runtime/log.ts'
import { UsageError } from '../../runtime/usage-error.ts'
import type { ClickHouse } from '../clickhouse.ts'
import { migrateBoss, migrateDatabases } from '../migrate.ts'
import { migrateClickHouse } from '../migrate-clickhouse.ts'
import { migratePostgres, readApplied, SCHEMAS, type Side } from '../migrate-postgres.ts'
import { pendingMigrations, type StoreName } from '../migration-files.ts'
import type { Stores } from '../open.ts'
import type { Database } from '../postgres.ts'
import { MANIFEST_FILE, type Manifest, manifestSchema, type StoreManifest, tableFile } from './format.ts'

const CHARACTERS_PER_INSERT = 4 * 1024 * 1024
const STORES = ['admin', 'queue', 'clickhouse'] as const

/** Reads a dump's manifest, and every file against it, so that a damaged one is refused before a store is touched. */
export async function checkDump(folder: string): Promise<Manifest> {
  const path = join(folder, MANIFEST_FILE)
  if (!existsSync(path)) throw new UsageError(`${folder} has no ${MANIFEST_FILE}, so it is not a finished dump`)
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), manifestSchema), await readFile(path, 'utf8'))
  if (!parsed.success) throw new UsageError(`${path} is damaged, or comes from a newer Fanpost`)
  for (const store of STORES) {
    const { migrations, rows } = parsed.output[store]
    await pendingMigrations(store, migrations)
    for (const [table, count] of Object.entries(rows)) {
      let found = 0
      for await (const lines of batchesIn(folder, store, table))
        found += lines.filter((line) => line.endsWith('}')).length
      if (found !== count)
        throw new UsageError(`${tableFile(folder, store, table)} has ${found} whole rows of ${count}`)
    }
  }
  return parsed.output
}

/** Fills new stores at the dump's own version, and then migrates them as any upgrade would. */
export async function restore(
  stores: Stores,
  clickhouse: ClickHouse,
  { folder, manifest }: { folder: string; manifest: Manifest },
  { historyRetentionMs, log }: { historyRetentionMs: number | undefined; log: Log },
): Promise<void> {
  for (const side of ['admin', 'queue'] as const) {
    if ((await readApplied(stores[side], side)).length === 0) continue
    throw new UsageError(
      `the ${side} database has been used by Fanpost; restore into new databases or a new data folder`,
    )
  }
  await migrateClickHouse(clickhouse, historyRetentionMs)
  for (const table of Object.keys(manifest.clickhouse.rows)) {
    for await (const lines of batchesIn(folder, 'clickhouse', table)) await clickhouse.insert(table, lines)
  }
  await migrateBoss(stores, log)
  for (const side of ['admin', 'queue'] as const) await restorePostgres(stores[side], side, folder, manifest[side])
  await migrateDatabases(stores, log)
}

async function restorePostgres(
  database: Database,
  side: Side,
  folder: string,
  { migrations, rows }: StoreManifest,
): Promise<void> {
  await migratePostgres(database, side, migrations)
  await database.begin(async (tx) => {
    for (const name of Object.keys(rows)) {
      const table = `${SCHEMAS[side]}.${name}`
      for await (const lines of batchesIn(folder, side, name)) {
        await tx`insert into ${tx(table)} select * from json_populate_recordset(null::${tx(table)}, ${`[${lines}]`}::text::json)`
      }
    }
  })
}

async function* batchesIn(folder: string, store: StoreName, table: string): AsyncGenerator<string[]> {
  let batch: string[] = []
  let length = 0
  for await (const line of createInterface({ input: createReadStream(tableFile(folder, store, table)) })) {
    batch.push(line)
    length += line.length
    if (length < CHARACTERS_PER_INSERT) continue
    yield batch
    batch = []
    length = 0
  }
  if (batch.length > 0) yield batch
}
