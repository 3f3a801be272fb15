import { setTimeout as sleep } from 'node:timers/promises'
import postgres from 'postgres'
import { expect, onTestFinished } from 'vitest'
import { startClickHouse } from '../../support/clickhouse-front.ts'
import { startCluster } from '../../support/cluster.ts'
import { settingsWith, TOKEN } from '../../support/installation.ts'
import { type RoleProcess, runFanpost, startRole } from '../../support/processes.ts'

const CLEANUP_EVERY_MS = 3000

export type Deployment = Awaited<ReturnType<typeof deploy>>

/** Two intakes, three workers and an admin, on stores of their own. Only retention differs from the defaults. */
export async function deploy(watchers: object[], more: object = {}) {
  const [queueDatabase, adminDatabase, clickhouse] = await Promise.all([
    startCluster(),
    startCluster(),
    startClickHouse(),
  ])
  const sql = postgres(queueDatabase.url, { max: 4, backoff: () => 0.1, onnotice: () => {} })
  onTestFinished(async () => {
    await sql.end({ timeout: 1 })
    await Promise.all([queueDatabase.remove(), adminDatabase.remove(), clickhouse.stop()])
  })
  const env = {
    FANPOST_ADMIN_DATABASE_URL: adminDatabase.url,
    FANPOST_QUEUE_DATABASE_URL: queueDatabase.url,
    FANPOST_CLICKHOUSE_URL: clickhouse.url,
    FANPOST_ADMIN_TOKEN: TOKEN,
    FANPOST_SECRET_KEY: 'a-secret-key-of-enough-length',
    FANPOST_PORT: '0',
    FANPOST_ADMIN_PORT: '0',
    FANPOST_ALLOW_NETWORKS: '127.0.0.1/32',
    FANPOST_RETENTION: '0s',
  }
  expect(await runFanpost(['migrate'], env)).toMatchObject({ code: 0 })
  const admin = await startRole(['admin'], env)
  await admin.apply(settingsWith(watchers))
  expect((await admin.api('POST', '/settings/apply', { settings: more })).code).toBe(200)
  const start = (role: string, count: number) =>
    Promise.all(Array.from({ length: count }, () => startRole([role], env)))
  const [intakes, workers] = await Promise.all([start('intake', 2), start('worker', 3)])
  keepCleaningUp(admin)

  return {
    queueDatabase,
    adminDatabase,
    clickhouse,
    sql,
    admin,
    intakes,
    workers,
    /** As an orchestrator would, puts a new process in the place of a dead one. */
    async replace(role: 'intake' | 'worker', dead: RoleProcess) {
      const replicas = role === 'intake' ? intakes : workers
      replicas[replicas.indexOf(dead)] = await startRole([role], env)
    },
    audit: () => runFanpost(['audit', '--json'], { ...env, FANPOST_URL: admin.adminUrl }),
  }
}

/** The cron runs too, but once a minute would miss most faults. */
function keepCleaningUp(admin: RoleProcess): void {
  const repeat = async () => {
    while (!admin.child.killed) {
      await admin.api('POST', '/cleanup', {}).catch(() => {})
      await sleep(CLEANUP_EVERY_MS)
    }
  }
  void repeat()
}
