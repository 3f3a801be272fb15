import { describeError } from '../../runtime/log.ts'
import { transact } from '../../stores/postgres.ts'
import { planCancelStep } from './cancel-step.ts'
import { endOperation, lockProgress, readRunningWork, saveError, saveProgress } from './operation-queries.ts'
import { planReplayStep } from './replay-step.ts'
import { planRerouteStep } from './reroute-step.ts'
import type { Submission } from './schemas.ts'
import { addSkipped, type Step, type StepParts, skip, type Work } from './step.ts'
import { totalOf } from './wording.ts'

const PLANNERS = { replay: planReplayStep, cancel: planCancelStep, reroute: planRerouteStep }
const OVERTAKEN = { replay: 'already_replayed', cancel: 'too_late', reroute: 'no_error' } as const

/** Takes an operation's next step. One that fails changes nothing but the operation's `error`, and is tried again. */
export async function advance(parts: StepParts, id: string): Promise<void> {
  const { database } = parts.queue
  const work = await readRunningWork(database, id)
  if (!work) return
  try {
    await takeStep(parts, work)
  } catch (error) {
    await saveError(database, id, describeError(error))
    throw error
  }
}

/** Plans every step and takes none. */
export async function countWork(
  parts: StepParts,
  work: Work,
  signal: AbortSignal,
): Promise<Omit<Submission, 'operation'>> {
  let total = { count: 0, skipped: {} }
  let mayHaveArrived = 0
  let cursor: string | null = null
  do {
    signal.throwIfAborted()
    const step: Step = await PLANNERS[work.kind](parts, { ...work, cursor })
    total = { count: total.count + step.count, skipped: addSkipped(total.skipped, step.skipped) }
    mayHaveArrived += step.mayHaveArrived ?? 0
    cursor = step.next
  } while (cursor !== null)
  return mayHaveArrived > 0 ? { ...total, may_have_arrived: mayHaveArrived } : total
}

async function takeStep(parts: StepParts, work: Work): Promise<void> {
  const { database, boss, wakeups } = parts.queue
  const step = await PLANNERS[work.kind](parts, work)
  const commit = await step.prepare()
  await transact(database, async (tx) => {
    const before = await lockProgress(tx, work)
    if (!before) return
    const changed = await commit(tx)
    const done = before.done + changed
    const skipped = addSkipped(before.skipped, step.skipped)
    skip(skipped, step.lostAs, step.count - changed)
    // What was counted and never seen again has been dealt with by somebody else meanwhile.
    if (step.next === null) skip(skipped, OVERTAKEN[work.kind], before.found - done - totalOf(skipped))
    await saveProgress(tx, work.id, done, skipped, step.next)
    if (step.next === null) await endOperation(boss, tx, work.id, 'done')
  })
  if (step.count > 0 && work.kind !== 'cancel') wakeups.announce('lanes')
}
