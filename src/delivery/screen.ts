import { type Claimable, readClaimableWithTerms } from '../postbacks/claim.ts'
import { PAST_EXPIRY } from '../postbacks/end.ts'
import type { NextStep } from '../postbacks/job-plan.ts'
import { findKeysInFlight, noteKeySends } from '../postbacks/key-queries.ts'
import { endingByKey, type KeyState } from '../postbacks/key-state.ts'
import { findSuppressed } from '../postbacks/suppressions.ts'
import { lockStates, saveStates } from '../stores/kept-states.ts'
import type { Transaction } from '../stores/postgres.ts'
import { type Asker, afterSend, afterWait, nextTurn, type Rate, type RateWindow, windowEnd } from './rate-window.ts'
import type { Ticket } from './tickets.ts'

const BUSY_KEY: NextStep = { kind: 'wait', afterMs: 200, reason: 'key_busy' }
const SUPPRESSED: NextStep = { kind: 'final', status: 'cancelled', reason: 'suppressed' }

export interface Screening {
  /** The tickets whose postbacks have terms, each with where it goes if it may not be sent now. */
  steps: Map<Ticket, NextStep | undefined>
  /** When the delays of postbacks ended. */
  starts: Map<string, number>
  rateTurns: [rate: string, result: 'passed' | 'waited'][]
}

interface Facts {
  now: number
  keys: Map<string, KeyState>
  keysInFlight: Set<string>
  suppressed: Set<string>
  windows: Map<string, RateWindow>
}

interface Charge {
  name: string
  key: string
  rate: Rate
}

/** Holds postbacks to their Rules' terms before every attempt. The caller claims those that pass, in this transaction. */
export async function screen(tx: Transaction, tickets: Ticket[], rates: ReadonlyMap<string, Rate>): Promise<Screening> {
  const screening: Screening = { steps: new Map(), starts: new Map(), rateTurns: [] }
  if (tickets.length === 0) return screening
  const ticketOf = new Map(tickets.map((ticket) => [ticket.id + ticket.jobId, ticket]))
  const postbacks = await readClaimableWithTerms(
    tx,
    tickets.map(({ id }) => id),
  )
  if (postbacks.length === 0) return screening

  const chargesOf = ({ terms }: Claimable): Charge[] =>
    (terms.rates ?? []).flatMap(({ name, group }) => {
      const rate = rates.get(name)
      return rate ? { name, key: `${name} ${group}`, rate } : []
    })
  const facts = await readFacts(tx, postbacks, postbacks.flatMap(chargesOf))
  // Its worker died, perhaps after the request had left.
  await noteKeySends(
    tx,
    postbacks.flatMap(({ id, key, status }) => (key && status === 'sending' ? id : [])),
  )
  for (const postback of postbacks) {
    const ticket = ticketOf.get(postback.id + postback.job_id)
    if (!ticket) continue
    const step = findObstacle(postback, facts) ?? takeTurn(postback, chargesOf(postback), facts, screening.rateTurns)
    if (!step && postback.key) facts.keysInFlight.add(postback.key)
    screening.steps.set(ticket, step)
    if (postback.terms.not_before) screening.starts.set(postback.id, Date.parse(postback.terms.not_before))
  }
  const windows = [...facts.windows].map(([key, state]) => ({ key, state, expires_at: windowEnd(state) }))
  await saveStates(tx, 'rate_windows', windows)
  return screening
}

/** The locks come first, so that the rest is read from after any wait for them. */
async function readFacts(tx: Transaction, postbacks: Claimable[], charges: Charge[]): Promise<Facts> {
  const keys = await lockStates<KeyState>(
    tx,
    'key_states',
    postbacks.flatMap(({ key }) => key ?? []),
  )
  const windows = await lockStates<RateWindow>(
    tx,
    'rate_windows',
    charges.map(({ key }) => key),
  )
  const [keysInFlight, suppressed, [{ now }]] = await Promise.all([
    findKeysInFlight(
      tx,
      postbacks.flatMap(({ key, terms }) => (key && terms.version ? key : [])),
    ),
    findSuppressed(
      tx,
      postbacks.flatMap(({ terms }) => terms.address ?? []),
    ),
    tx<[{ now: number }]>`select date_part('epoch', clock_timestamp()) * 1000 as now`,
  ])
  return { now, keys, keysInFlight, suppressed, windows }
}

function findObstacle(postback: Claimable, facts: Facts): NextStep | undefined {
  const { key, terms } = postback
  const state = facts.keys.get(key ?? '')
  const ending = state && endingByKey(state, postback)
  if (ending) return ending
  if (expiryOf(postback) <= facts.now) return PAST_EXPIRY
  const earlyMs = Date.parse(terms.not_before ?? '') - facts.now
  if (earlyMs > 0) return { kind: 'wait', afterMs: Math.ceil(earlyMs), reason: 'delay' }
  if (terms.address && facts.suppressed.has(terms.address)) return SUPPRESSED
  return key && terms.version && facts.keysInFlight.has(key) ? BUSY_KEY : undefined
}

/** A postback is charged to all of its rates or to none. */
function takeTurn(
  postback: Claimable,
  charges: Charge[],
  { now, windows }: Facts,
  log: Screening['rateTurns'],
): NextStep | undefined {
  const asker: Asker = {
    queue: `${postback.watcher}/${postback.rule}`,
    hasWaited: postback.reason === 'rate',
    expiresAt: expiryOf(postback),
    luck: Math.random(),
  }
  const turns = charges.map((charge) => {
    const window = windows.get(charge.key) ?? { sends: [] }
    return { ...charge, window, ...nextTurn(window, charge.rate, now, asker) }
  })
  const later = turns.filter(({ at }) => at > now)
  if (later.length === 0) {
    for (const { name, key, rate, window } of turns) {
      windows.set(key, afterSend(window, rate, now, asker))
      log.push([name, 'passed'])
    }
    return undefined
  }

  const dueAt = Math.max(...later.map(({ at }) => at))
  for (const { name } of later) log.push([name, 'waited'])
  if (asker.expiresAt <= dueAt) return { kind: 'final', status: 'expired', reason: 'expires_before_turn' }
  for (const turn of later) windows.set(turn.key, afterWait(turn.window, turn.rate, now, asker, turn))
  return { kind: 'wait', afterMs: Math.ceil(dueAt - now), reason: 'rate' }
}

function expiryOf({ terms }: Claimable): number {
  return terms.expires_at === undefined ? Number.POSITIVE_INFINITY : Date.parse(terms.expires_at)
}
