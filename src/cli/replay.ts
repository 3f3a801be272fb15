import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { type Command, InvalidArgumentError, Option } from 'commander'
import * as v from 'valibot'
import {
  KEY_PATTERN,
  type Operation,
  operationSchema,
  type Submission,
  submissionSchema,
} from '../admin/operations/schemas.ts'
import { countOf, describeSkipped, PATHS, totalOf, WORK, warnOfRepeats } from '../admin/operations/wording.ts'
import { describeError } from '../runtime/log.ts'
import { UsageError } from '../runtime/usage-error.ts'
import { ApiError, callApi, plainJson } from './api-client.ts'
import { asInstant } from './instant.ts'
import { harmless, print, printJson } from './output.ts'
import { showProgress } from './progress.ts'

const POLL_MS = 300

interface Options
  extends Partial<Record<'watcher' | 'rule' | 'status' | 'cause' | 'from' | 'to' | 'idempotencyKey', string>> {
  key?: string[]
  rebuild?: true
  errors?: true
  dryRun?: true
  json?: true
}

export function addReplayCommands(program: Command): void {
  withFilters(program.command('replay'))
    .description('send failed postbacks again, or route again the events on which a Rule erred')
    .argument('[ids...]', 'ids of postbacks; with --errors, of events')
    .option('--status <status>', 'failed (the default), cancelled or expired')
    .option('--rebuild', "build each request with today's Rule, rather than send it as stored")
    .addOption(
      new Option('--errors', 'route again the events with an `error` decision').conflicts(['rebuild', 'status']),
    )
    .action((ids: string[], options: Options) => run(options.errors ? 'reroute' : 'replay', ids, options))
  withFilters(program.command('cancel'))
    .description('cancel waiting postbacks')
    .argument('[ids...]', 'ids of postbacks')
    .option('--key <values...>', "the values of the Rule's `key`, in order; needs --watcher and --rule")
    .action((ids: string[], options: Options) => run('cancel', ids, options))
}

function withFilters(command: Command): Command {
  return command
    .option('--watcher <id>', 'only those of this Watcher')
    .option('--rule <id>', 'only those of this Rule')
    .option('--cause <code>', 'only those with this status code or error, such as 401 or timeout')
    .option(
      '--from <time>',
      'only those from this time on, such as 2026-03-01 (UTC) or 2026-03-01T09:00:00+01:00',
      asInstant,
    )
    .option('--to <time>', 'only those before this time', asInstant)
    .option('--idempotency-key <text>', 'the same command with the same text here starts nothing new', asKey)
    .option('--dry-run', 'count them, and change nothing')
    .option('--json', 'print JSON')
}

function asKey(text: string): string {
  if (!KEY_PATTERN.test(text)) throw new InvalidArgumentError('Use 1 to 255 ASCII characters.')
  return text
}

async function run(kind: Operation['kind'], ids: string[], options: Options): Promise<void> {
  const { rebuild, errors, dryRun, json, idempotencyKey = randomUUID(), ...filter } = options
  if (ids.length === 0 && Object.keys(filter).length === 0) {
    throw new UsageError('name some ids, or give a filter such as --watcher ID or --from TIME')
  }
  const body = {
    ...filter,
    ...(ids.length > 0 && { ids }),
    ...(rebuild && { mode: 'rebuilt' }),
    dry_run: dryRun === true,
  }
  showProgress('Counting…')
  const reply = await callApi('POST', PATHS[kind], { body, headers: { 'idempotency-key': idempotencyKey } }).finally(
    () => showProgress(''),
  )
  const submission = v.parse(submissionSchema, plainJson(reply))
  const operation = submission.operation === null ? undefined : await waitFor(submission.operation)

  const { done: count, skipped } = operation ?? { ...submission, done: submission.count }
  if (count + totalOf(skipped) === 0 && filter.watcher) await requireWatcher(filter.watcher)
  if (json) printJson({ ...submission, count, skipped, ...(operation && { status: operation.status }) })
  else report(kind, { ...submission, count, skipped }, operation)
  if (operation?.status === 'cancelled' || skipped.not_found) process.exitCode = 1
}

/** Or a misspelt id would read as "nothing was left to do". */
async function requireWatcher(id: string): Promise<void> {
  if (id === '*') return
  await callApi('GET', `watchers/${id}`).catch((error: unknown) => {
    if (error instanceof ApiError && error.status === 404) throw new Error(`there is no Watcher "${id}"`)
  })
}

async function waitFor(id: string): Promise<Operation> {
  let told: string | null = null
  try {
    while (true) {
      const operation = v.parse(operationSchema, plainJson(await callApi('GET', `operations/${id}`)))
      if (operation.status !== 'running') return operation
      if (operation.error !== null && operation.error !== told) {
        showProgress('')
        process.stderr.write(`Operation ${id} is waiting, and will try again: ${harmless(operation.error)}\n`)
      }
      told = operation.error
      showProgress(`${operation.done + totalOf(operation.skipped)} of ${operation.found}; Ctrl+C leaves it running`)
      await sleep(POLL_MS)
    }
  } catch (error) {
    throw new Error(`operation ${id} was started and goes on, but cannot be followed: ${describeError(error)}`)
  } finally {
    showProgress('')
  }
}

function report(kind: Operation['kind'], submission: Submission, operation: Operation | undefined): void {
  const { count, skipped, may_have_arrived } = submission
  const { past } = WORK[kind]
  print(
    operation ? `${countOf(kind, count)} ${past}.` : `${countOf(kind, count)} would be ${past}. Nothing was changed.`,
  )
  if (may_have_arrived) print(warnOfRepeats(may_have_arrived))
  for (const line of describeSkipped(skipped)) print(`Left out: ${line}.`)
  if (operation?.status === 'cancelled') print(`Operation ${operation.id} was stopped before its end.`)
}
