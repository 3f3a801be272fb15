import { hash } from 'node:crypto'
import Big from 'big.js'
import type { Cancellation, Reach, Terms } from '../model/terms.ts'
import type { Ending } from './job-plan.ts'

/** What one Watcher has seen for one key. Events are ordered by their ids, whichever of them is routed first. */
export interface KeyState {
  /** The highest, of any Rule. */
  version?: string
  rules: RuleState[]
}

interface RuleState {
  rule: string
  /** The event whose postback replaces the others. */
  latest?: { event: string; version?: string }
  cancelled?: Reach
}

export interface KeyedPostback {
  id: string
  event_id: string
  rule: string
  terms: Terms
}

export function keyDigest(watcher: string, key: string[]): string {
  return hash('sha256', JSON.stringify([watcher, ...key]), 'base64url').slice(0, 22)
}

/** Why a postback must not be sent, if its key says so. Pure, and asked both at fan-out and before every attempt. */
export function endingByKey(state: KeyState, postback: KeyedPostback): Ending | undefined {
  const { event_id, rule, terms } = postback
  const own = state.rules.find((each) => each.rule === rule)
  if (isCancelledBy(own?.cancelled, postback)) return { kind: 'final', status: 'cancelled', reason: 'key_cancelled' }
  if (compareVersions(terms.version, state.version) < 0)
    return { kind: 'final', status: 'superseded', reason: 'newer_version' }
  if (own?.latest && own.latest.event !== event_id && !isLater(postback, own.latest)) {
    return { kind: 'final', status: 'superseded', reason: 'replaced' }
  }
  return undefined
}

export function isCancelledBy(reach: Reach | undefined, { id, event_id, terms }: KeyedPostback): boolean {
  return reach !== undefined && (terms.revived ? id < reach.at : event_id < reach.before)
}

/** Changes `state`. */
export function notePostback(state: KeyState, postback: KeyedPostback): void {
  const { version, replace } = postback.terms
  if (compareVersions(version, state.version) < 0) return
  state.version = version ?? state.version
  if (!replace) return
  const own = ruleStateOf(state, postback.rule)
  if (!own.latest || isLater(postback, own.latest)) own.latest = { event: postback.event_id, version }
}

/** Changes `state`, and returns up to where earlier cancellations had reached. */
export function noteCancellation(state: KeyState, { rule, at, before }: Cancellation): Reach {
  const own = ruleStateOf(state, rule)
  const earlier = own.cancelled ?? { at: '', before: '' }
  own.cancelled = { at: at > earlier.at ? at : earlier.at, before: before > earlier.before ? before : earlier.before }
  return earlier
}

function isLater({ event_id, terms }: KeyedPostback, other: NonNullable<RuleState['latest']>): boolean {
  const order = compareVersions(terms.version, other.version)
  return order === 0 ? event_id > other.event : order > 0
}

function compareVersions(one: string | undefined, other: string | undefined): number {
  return one === undefined || other === undefined ? 0 : new Big(one).cmp(other)
}

function ruleStateOf(state: KeyState, rule: string): RuleState {
  const known = state.rules.find((each) => each.rule === rule)
  if (known) return known
  const added = { rule }
  state.rules.push(added)
  return added
}
