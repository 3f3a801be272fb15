/** Sends are counted in this many slots of a period, which bounds a window's size whatever its count. */
const SLOTS = 40
const QUEUE_HORIZON_MS = 3_600_000
/** How late a worker may come to a postback that is due. */
const LATENESS_MS = 2000

export interface Rate {
  count: number
  per: number
}

/** Times are milliseconds on the database's clock. */
export interface RateWindow {
  /** Oldest first: when each slot's sends stop counting, and how many they are. */
  sends: [until: number, count: number][]
  /** By Rule, so that one Rule's backlog is in no other's way. */
  queues?: Record<string, Queue>
}

/** The last turn that was handed out, at what spacing, and when one of those who wait was last due back. */
interface Queue {
  last: number
  gap: number
  heard: number
}

export interface Asker {
  queue: string
  /** Lets it keep its place against newcomers. */
  hasWaited: boolean
  expiresAt: number
  /** From 0 up to 1. It spreads those that get no place in the queue. */
  luck: number
}

export interface Turn {
  at: number
  isQueued: boolean
}

/**
 * When a postback that asks now may go. Those that must wait get turns one after another, so that each comes back about
 * once. A turn is not given back when its postback is cancelled, so a queue is believed only so far.
 */
export function nextTurn(window: RateWindow, rate: Rate, now: number, asker: Asker): Turn {
  const sends = window.sends.filter(([until]) => until > now)
  const used = sends.reduce((sum, [, count]) => sum + count, 0)
  let surplus = used + 1 - rate.count
  let freeAt = now
  for (const [until, count] of sends) {
    if (surplus <= 0) break
    surplus -= count
    freeAt = until
  }
  const queue = liveQueues(window, rate, now)[asker.queue]
  const mayPass = freeAt === now && (asker.hasWaited || used < rate.count / 2)
  if (!queue || mayPass) return { at: freeAt, isQueued: true }

  const at = Math.max(freeAt, queue.last + queue.gap)
  const horizon = Math.min(freeAt + QUEUE_HORIZON_MS, asker.expiresAt)
  if (at < horizon) return { at, isQueued: true }
  return { at: freeAt === now ? now : freeAt + asker.luck * Math.max(0, horizon - freeAt), isQueued: false }
}

export function afterSend(window: RateWindow, rate: Rate, now: number, asker: Asker): RateWindow {
  const slotMs = rate.per / SLOTS
  // A slot longer than the period, since requests do not all take equally long to arrive.
  const until = Math.ceil((Math.ceil(now / slotMs) + 1) * slotMs + rate.per)
  const sends = window.sends.filter(([each]) => each > now)
  const same = sends.at(-1)?.[0] === until ? sends.pop() : undefined
  return { sends: [...sends, [until, 1 + (same?.[1] ?? 0)]], queues: queuesAfter(window, rate, now, asker) }
}

export function afterWait(window: RateWindow, rate: Rate, now: number, asker: Asker, turn: Turn): RateWindow {
  const queues = queuesAfter(window, rate, now, asker)
  const heard = queues[asker.queue]?.heard ?? turn.at
  if (turn.isQueued) queues[asker.queue] = { last: turn.at, gap: gapOf(rate), heard }
  return { ...window, queues }
}

/** When nothing in it matters any longer. */
export function windowEnd({ sends, queues = {} }: RateWindow): Date {
  return new Date(Math.max(sends.at(-1)?.[0] ?? 0, ...Object.values(queues).map(({ last }) => last)))
}

function queuesAfter(window: RateWindow, rate: Rate, now: number, asker: Asker): Record<string, Queue> {
  const queues = liveQueues(window, rate, now)
  const own = queues[asker.queue]
  if (own && asker.hasWaited) queues[asker.queue] = { ...own, heard: Math.max(own.heard, now) }
  return queues
}

/** Where nobody comes for their turns, those in the queue have been cancelled or are held. */
function liveQueues({ queues = {} }: RateWindow, rate: Rate, now: number): Record<string, Queue> {
  const isLive = ({ last, gap, heard }: Queue): boolean =>
    gap === gapOf(rate) && now < Math.min(last, heard + 2 * gap + LATENESS_MS)
  return Object.fromEntries(Object.entries(queues).filter(([, queue]) => isLive(queue)))
}

function gapOf({ count, per }: Rate): number {
  return (per * (1 + 3 / SLOTS)) / count
}
