import { POSTBACKS_PER_LANE_JOB } from '../postbacks/job-plan.ts'
import type { Watcher } from '../settings/compile.ts'
import type { DeliveryPolicy } from '../settings/delivery-schema.ts'
import type { Attempted } from './attempt.ts'
import type { Ticket } from './tickets.ts'

/** A postback waits in this worker only about this long; beyond that it goes to the lane, where any worker can take it. */
const HOLD_MS = 750
const MAX_ROUNDS_HELD = 16
const MAX_WAITING = 2048
/** In one fetch: they may all turn out to be full, and the surplus has to be written back. */
const MAX_LANE_JOBS = 48
const SLOTS_WORTH_GATHERING = 16

/** One Watcher's share of this worker: its sends in flight, the tickets next in turn, and what is known of its lane. */
export class Line {
  readonly waiting: Ticket[] = []
  sending = 0
  /** By `performance.now()`. */
  nextClaimAt = 0
  /** By `performance.now()`; infinite while the lane is empty. */
  laneDueAt = Number.POSITIVE_INFINITY
  /** While postbacks of a deleted Watcher are being cancelled. */
  cancelling = false
  /** Whether the Watcher has failures on its count, which a success must then clear. */
  failing = false
  /** Whether the last claim left postbacks behind or met some with terms, so that the next cannot take the short way. */
  needsChecks = false
  /** Lane jobs hold one retry or many first attempts; this guides how many to fetch. */
  #ticketsPerLaneJob = POSTBACKS_PER_LANE_JOB
  #typicalSendMs = 50
  #closedUntil = 0
  #pacing: { watcher: Watcher; until: number } | undefined

  /** Adds first attempts, and returns those that should wait in the lane instead. */
  admit(tickets: Ticket[], policy: DeliveryPolicy): Ticket[] {
    // Newcomers may queue here ahead of the lane's work only for so long.
    const laneStarves = this.laneDueAt <= performance.now() - HOLD_MS
    return this.#add(tickets, this.#room(policy, laneStarves ? 0 : this.#roundsHeld()))
  }

  /** Adds what a lane's jobs held, and returns any that are far more than was bargained for. */
  admitFromLane(jobs: Ticket[][], policy: DeliveryPolicy): Ticket[] {
    // By the largest, and forgetting slowly: a guess that is too low sends thousands back to the lane.
    this.#ticketsPerLaneJob = Math.max(1, this.#ticketsPerLaneJob / 2, ...jobs.map((job) => job.length))
    return this.#add(jobs.flat(), 2 * this.#laneRoom(policy) + POSTBACKS_PER_LANE_JOB)
  }

  /** How many jobs to fetch from the lane now: none until the line is half empty, so that fetches are few. */
  laneJobsWanted(policy: DeliveryPolicy): number {
    const room = this.#laneRoom(policy)
    return room < this.waiting.length ? 0 : Math.min(Math.ceil(room / this.#ticketsPerLaneJob), MAX_LANE_JOBS)
  }

  expectLane(dueInMs: number): void {
    this.laneDueAt = Math.min(this.laneDueAt, performance.now() + Math.max(dueInMs, 0))
  }

  noteSend({ verdict, result }: Attempted): void {
    this.#typicalSendMs += ((result.duration_ms ?? 0) - this.#typicalSendMs) / 16
    if (verdict.temporary) this.failing = true
    // Ahead of the commit that tells the other workers.
    const closeMs = verdict.kind === 'pause' ? Number.POSITIVE_INFINITY : verdict.holdMs
    if (closeMs) this.closeFor(Math.max(closeMs, this.closedMs()))
  }

  /** This worker's copy of the Watcher's state, which saves asking. Every claim still checks the real one. */
  closeFor(ms: number): void {
    this.#closedUntil = performance.now() + ms
  }

  closedMs(): number {
    return Math.max(0, this.#closedUntil - performance.now())
  }

  pace(watcher: Watcher, ms: number): void {
    this.#pacing = { watcher, until: performance.now() + ms }
  }

  /** How long until the rate allows a send. New settings may have another rate, so they end the wait. */
  pacingMs(watcher: Watcher): number {
    return this.#pacing?.watcher === watcher ? Math.max(0, this.#pacing.until - performance.now()) : 0
  }

  /** How long a free slot may wait for others, to share their claim. With nothing waiting, none needs to. */
  gatherMs(): number {
    return this.waiting.length > 0 && this.sending >= SLOTS_WORTH_GATHERING ? this.#typicalSendMs / 8 : 0
  }

  #laneRoom(policy: DeliveryPolicy): number {
    return this.#room(policy, Math.max(1, this.#roundsHeld()))
  }

  /** For the free slots and `rounds` more sends on each, or for what the rate allows in a second. */
  #room({ concurrency_per_worker, rate }: DeliveryPolicy, rounds: number): number {
    const bySlots = Math.floor(concurrency_per_worker * (1 + rounds)) - this.sending
    const byRate = rate ? Math.ceil((rate.count * 1000) / rate.per) : MAX_WAITING
    return Math.max(0, Math.min(bySlots, byRate, MAX_WAITING) - this.waiting.length)
  }

  #add(tickets: Ticket[], room: number): Ticket[] {
    this.waiting.push(...tickets.slice(0, room))
    return tickets.slice(room)
  }

  #roundsHeld(): number {
    return Math.min(HOLD_MS / this.#typicalSendMs, MAX_ROUNDS_HELD)
  }
}

export class Lines extends Map<string, Line> {
  of(watcher: string): Line {
    const line = this.get(watcher) ?? new Line()
    this.set(watcher, line)
    return line
  }
}
