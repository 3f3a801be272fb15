import { type ClaimedPostback, type ClaimRequest, claimPostbacks, findLeases } from '../postbacks/claim.ts'
import {
  lockWatcherStates,
  readWatcherStates,
  saveWatcherStates,
  type WatcherState,
} from '../postbacks/watcher-state.ts'
import type { Rates } from '../rules/terms/rates.ts'
import type { Watcher } from '../settings/compile.ts'
import { type Database, runAlone, type Transaction } from '../stores/postgres.ts'
import { afterClaims, allowance, isRationed } from './gate.ts'
import { type Screening, screen } from './screen.ts'
import type { Ticket } from './tickets.ts'

/** How long a lease outlasts its send's time-out, for the result to be recorded. */
const LEASE_GRACE_MS = 15_000

/** The tickets for which one Watcher has free slots. */
export interface Turn {
  watcher: Watcher
  tickets: Ticket[]
}

export interface Claims extends Screening {
  /** The tickets that their Watchers' states let through. The others must wait. */
  admitted: Set<Ticket>
  claimed: Map<string, ClaimedPostback>
  /** Of those admitted and not claimed: the milliseconds left on another worker's lease. */
  leases: Map<string, number>
  /** By Watcher, after these claims. */
  states: Map<string, WatcherState>
}

/** One statement, for Watchers with no rate, no terms and no known trouble. What it does not admit needs `claimTurns`. */
export async function claimAtOnce(database: Database, leaseToken: string, turns: Turn[]): Promise<Claims> {
  const watchers = turns.map(({ watcher }) => watcher.id)
  const claim = claimPostbacks(database, leaseToken, turns.flatMap(claimRequestsOf), watchers)
  const claimed = new Map((await runAlone(database, claim, 'by_key')).map((postback) => [postback.id, postback]))
  const admitted = new Set(turns.flatMap(({ tickets }) => tickets.filter(({ id }) => claimed.has(id))))
  return { admitted, claimed, leases: new Map(), states: new Map(), steps: new Map(), starts: new Map(), rateTurns: [] }
}

/** Asks each Watcher's state how many may go, claims those whose terms allow it, and charges the state for them. */
export async function claimTurns(tx: Transaction, leaseToken: string, turns: Turn[], rates: Rates): Promise<Claims> {
  const states = new Map<string, WatcherState>()
  for (const state of await readWatcherStates(
    tx,
    turns.map(({ watcher }) => watcher.id),
  ))
    states.set(state.watcher, state)
  const rationed = turns.filter(({ watcher }) => isRationed(states.get(watcher.id), watcher.delivery))
  for (const state of await lockWatcherStates(
    tx,
    rationed.map(({ watcher }) => watcher.id),
  ))
    states.set(state.watcher, state)

  const allowed = turns.map((turn) => ({ ...turn, tickets: admit(turn, states.get(turn.watcher.id)) }))
  const admitted = new Set(allowed.flatMap(({ tickets }) => tickets))
  const screening = await screen(tx, [...admitted], rates)
  const requests = allowed.flatMap(({ watcher, tickets }) =>
    claimRequestsOf({ watcher, tickets: tickets.filter((ticket) => !screening.steps.get(ticket)) }),
  )
  const postbacks = requests.length > 0 ? await claimPostbacks(tx, leaseToken, requests) : []
  const claimed = new Map(postbacks.map((postback) => [postback.id, postback]))

  const charged = rationed.flatMap(({ watcher, tickets }) => {
    const state = states.get(watcher.id)
    if (!state) return []
    // As of the claim: charged at the earlier reading, a slow claim would let the next sends follow too closely.
    const now = Math.max(state.now, postbacks[0]?.claimed_at ?? 0)
    return afterClaims({ ...state, now }, watcher.delivery, tickets.filter(({ id }) => claimed.has(id)).length)
  })
  for (const state of charged) states.set(state.watcher, state)
  await saveWatcherStates(tx, charged)

  const refused = requests.map(({ id }) => id).filter((id) => !claimed.has(id))
  const leases = refused.length > 0 ? await findLeases(tx, refused) : new Map()
  return { admitted, claimed, leases, states, ...screening }
}

function admit({ watcher, tickets }: Turn, state: WatcherState | undefined): Ticket[] {
  // A probe is the newest postback: the oldest may be just those that the recipient cannot take.
  const ordered = state?.breakerOpenedAt ? tickets.toSorted((a, b) => (a.id < b.id ? 1 : -1)) : tickets
  return ordered.slice(0, allowance(state, watcher.delivery))
}

function claimRequestsOf({ watcher, tickets }: Turn): ClaimRequest[] {
  const { timeout, retry, uncertain } = watcher.delivery
  const lease_ms = timeout + LEASE_GRACE_MS
  const repeat_below = uncertain === 'fail' ? 0 : retry.attempts
  return tickets.map(({ id, jobId }) => ({ id, job_id: jobId, lease_ms, repeat_below }))
}
