import { isDeepStrictEqual } from 'node:util'
import { newId } from '../../model/ids.ts'
import { describeError } from '../../runtime/log.ts'
import { transact } from '../../stores/postgres.ts'
import type { AdminParts } from '../parts.ts'
import { refuse } from '../problem.ts'
import type { Call } from '../route.ts'
import { advance, countWork } from './advance.ts'
import { createOperation, readOperation } from './operation-queries.ts'
import { KEY_PATTERN, type Operation, type Selection, type Submission } from './schemas.ts'
import type { StepParts, Work } from './step.ts'
import { countOf, describeSelection, totalOf, WORK } from './wording.ts'

export type SubmitParts = StepParts & Pick<AdminParts, 'log'>

/** Counts the work and, unless this is a dry run, starts it. Work that fits one step is done before the answer. */
export async function submit(
  parts: SubmitParts,
  kind: Operation['kind'],
  { body, caller, http, note }: Call<unknown, Selection & { dry_run: boolean }>,
): Promise<Submission> {
  const { database, boss, wakeups } = parts.queue
  const { dry_run, ...selection } = body
  checkSelection(selection)
  const key = dry_run ? null : (http.req.header('idempotency-key') ?? null)
  if (key !== null && !KEY_PATTERN.test(key))
    refuse(400, 'invalid_key', 'Idempotency-Key must be 1 to 255 ASCII characters')
  const earlier = key === null ? undefined : await readOperation(database, 'idempotency_key', key)
  if (earlier) return repeat(earlier, kind, selection)

  const [{ now }] = await database<[{ now: Date }]>`select clock_timestamp()::timestamptz(3) as now`
  const work: Work = { id: newId(), kind, selection, askedAt: now, cursor: null }
  const { count, skipped, ...warnings } = await countWork(parts, work, http.req.raw.signal)
  if (dry_run) return { count, operation: null, skipped, ...warnings }

  const operation = { ...work, caller: caller.name, key, count, found: count + totalOf(skipped) }
  if (!(await transact(database, (tx) => createOperation(boss, tx, operation)))) {
    return repeat(await readOperation(database, 'idempotency_key', key ?? ''), kind, selection)
  }
  // Its job takes over if this fails.
  await advance(parts, work.id).catch((error: unknown) =>
    parts.log.warn(`an operation must wait: ${describeError(error)}`),
  )
  const started = await readOperation(database, 'id', work.id)
  if (started?.status === 'running') wakeups.announce('operations')
  const submission = started?.status === 'done' ? submissionOf(started) : { count, operation: work.id, skipped }
  // Until it ends, the count is an estimate: it may be stopped, or another operation may get there first.
  const deed = started?.status === 'done' ? WORK[kind].past : `began to ${WORK[kind].verb.toLowerCase()} up to`
  note(`${deed} ${countOf(kind, submission.count)} (${describeSelection(selection)}) in operation ${work.id}`)
  return submission
}

function checkSelection({ mode: _mode, ...filter }: Selection): void {
  if (Object.values(filter).every((value) => value === undefined)) {
    refuse(
      400,
      'empty_filter',
      'an empty filter would take everything; give `ids`, `watcher`, `from` or another condition',
    )
  }
  if (filter.from && filter.to && filter.from >= filter.to) refuse(400, 'invalid_body', '`from` must be before `to`')
}

function repeat(earlier: Operation | undefined, kind: Operation['kind'], selection: Selection): Submission {
  if (earlier?.kind === kind && isDeepStrictEqual(earlier.selection, selection)) return submissionOf(earlier)
  refuse(422, 'key_reused', 'this Idempotency-Key was used for a different request; choose a new one')
}

function submissionOf({ id, count, skipped }: Operation): Submission {
  return { count, operation: id, skipped }
}
