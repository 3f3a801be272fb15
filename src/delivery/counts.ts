import type { Settlement } from '../postbacks/settle.ts'
import { countPairs, type Metrics } from '../runtime/metrics.ts'
import type { Attempted } from './attempt.ts'
import type { Verdict } from './verdict.ts'

export type DeliveryMetrics = Pick<Metrics, 'attempts' | 'finished' | 'throttles' | 'rateTurns' | 'deliveryTime'>

export interface TimedAttempt extends Pick<Attempted, 'verdict' | 'result'> {
  /** From the event's arrival, or the end of its Rule's delay, to the end of this attempt. */
  sinceArrivalMs: number
}

/** Counts the settlements that one commit recorded. */
export function countSettled(metrics: DeliveryMetrics, settled: (Settlement & { attempt?: TimedAttempt })[]): void {
  const attempts = settled.flatMap(({ watcher, attempt }) => (attempt ? { watcher, attempt } : []))
  countPairs(metrics.attempts, attempts, ({ watcher, attempt }) => [watcher, resultOf(attempt.verdict)])

  const throttled = attempts.filter(({ attempt }) => attempt.verdict.holdMs || attempt.result.status_code === 429)
  countPairs(metrics.throttles, throttled, ({ watcher }) => [watcher, 'recipient'])

  const finished = settled.flatMap(({ watcher, next }) => (next.kind === 'final' ? { watcher, next } : []))
  countPairs(metrics.finished, finished, ({ watcher, next }) => [watcher, next.status])

  for (const { attempt } of attempts) {
    // The two ends are read from different hosts' clocks.
    if (attempt.verdict.kind === 'delivered') metrics.deliveryTime.observe(Math.max(0, attempt.sinceArrivalMs) / 1000)
  }
}

function resultOf(verdict: Verdict): 'delivered' | 'temporary' | 'permanent' {
  if (verdict.kind === 'delivered') return 'delivered'
  return verdict.temporary || verdict.kind === 'pause' ? 'temporary' : 'permanent'
}
