/** Sends are counted in this many slots of a period, which bounds a window's size whatever its count. */
const SLOTS = 40

export interface Rate {
  count: number
  per: number
}

/** Times are milliseconds on the database's clock. */
export interface RateWindow {
  /** Oldest first: when each slot's sends stop counting, and how many they are. */
  sends: [until: number, count: number][]
  /** The last turn that was handed out to a waiting postback, and at what spacing. */
  queue?: { last: number; gap: number }
}

/**
 * When a postback that asks now may go. Those that must wait get turns one after another, so that each comes back about
 * once however long the backlog is; `hasWaited` lets it keep its place against newcomers.
 */
export function nextTurn(window: RateWindow, rate: Rate, now: number, hasWaited: boolean): number {
  const sends = window.sends.filter(([until]) => until > now)
  let surplus = sends.reduce((sum, [, count]) => sum + count, 1 - rate.count)
  let freeAt = now
  for (const [until, count] of sends) {
    if (surplus <= 0) break
    surplus -= count
    freeAt = until
  }
  // With no send in a whole period, those in the queue have been cancelled or are held.
  const queue = sends.length > 0 && window.queue?.gap === gapOf(rate) ? window.queue : undefined
  if (!queue || queue.last <= now || (hasWaited && freeAt === now)) return freeAt
  return Math.max(freeAt, queue.last + queue.gap)
}

export function afterSend(window: RateWindow, rate: Rate, now: number): RateWindow {
  const slotMs = rate.per / SLOTS
  // A slot longer than the period, since requests do not all take equally long to arrive.
  const until = Math.ceil((Math.ceil(now / slotMs) + 1) * slotMs + rate.per)
  const sends = window.sends.filter(([each]) => each > now)
  const same = sends.at(-1)?.[0] === until ? sends.pop() : undefined
  return { ...window, sends: [...sends, [until, 1 + (same?.[1] ?? 0)]] }
}

export function afterWait(window: RateWindow, rate: Rate, turn: number): RateWindow {
  return { ...window, queue: { last: turn, gap: gapOf(rate) } }
}

/** When nothing in it matters any longer. */
export function windowEnd({ sends, queue }: RateWindow): Date {
  return new Date(Math.max(sends.at(-1)?.[0] ?? 0, queue?.last ?? 0))
}

function gapOf({ count, per }: Rate): number {
  return (per * (1 + 3 / SLOTS)) / count
}
