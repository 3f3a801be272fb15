import { expect, test } from 'vitest'
import { ARCHIVE_FAULTS } from './archive-faults.ts'
import { chance, SEED, shuffled } from './chance.ts'
import { checkAudit, checkHistory, checkProcesses, checkRecipients } from './checks.ts'
import { deploy } from './deployment.ts'
import { startLoad } from './load.ts'
import { checkNotifications, cutShopOff, prepareNotifications } from './notifications.ts'
import {
  crashQueueDatabase,
  deleteJobs,
  type Fault,
  freezeWorker,
  killProcesses,
  stopAdminDatabase,
} from './pipeline-faults.ts'
import { startRecipients } from './recipients.ts'
import { until } from './until.ts'

test('no fault loses an accepted event, misleads history or needs a restart', { timeout: 600_000 }, async () => {
  console.log(`FANPOST_TEST_SEED=${SEED}`)
  const recipients = await startRecipients()
  const notifications = await prepareNotifications()
  const deployment = await deploy(recipients.watchers, notifications.settings)
  notifications.start(deployment)
  const load = startLoad(deployment.intakes)
  const scene = { ...deployment, recipients, load }

  for (const [round, faults] of schedule(() => cutShopOff(notifications)).entries()) {
    await load.acceptMore(40 + 80 * chance(`calm/${round}`))
    const reports = await Promise.all(faults.map((fault) => fault(scene)))
    console.log(reports.join('\n'))
  }

  await Promise.all([load.finish(), notifications.finish()])
  await until(async () => {
    const left = await scene.sql`
      select id, status, job_id from fanpost.events union all select id, status, job_id from fanpost.postbacks
      union all select id, status, job_id from fanpost.receipts limit 5`
    expect([...left], 'rows not yet finished, archived and cleaned up').toEqual([])
  })
  console.log(checkRecipients(scene))
  await checkHistory(scene)
  const { summary, accepted } = await checkNotifications(deployment, notifications)
  console.log(summary)
  await checkAudit(scene, accepted)
  console.log(await checkProcesses(scene))
})

/** Rounds of faults that strike together. The crash comes alone: the others look into the queue database. */
function schedule(shopFault: Fault): Fault[][] {
  const pipeline = shuffled([killProcesses, freezeWorker, stopAdminDatabase, deleteJobs], 'pairs')
  const pairs = pipeline.map((fault, index) => [fault, ...ARCHIVE_FAULTS.slice(index, index + 1)])
  return shuffled([...pairs, [crashQueueDatabase], [shopFault]], 'rounds')
}
