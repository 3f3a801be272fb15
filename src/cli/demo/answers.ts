/** Begins the click id of every event that the demo makes up. */
export const SAMPLE_PREFIX = 'clk-'

export interface Answer {
  status: number
  text: string
  afterMs?: number
}

export function isSample(request: string): boolean {
  return request.includes(SAMPLE_PREFIX)
}

/** A recipient on an ordinary day: mostly quick, sometimes busy, and now and then it does not know the click. */
export function answerSample(random: () => number, load = 0): Answer {
  const afterMs = Math.round((25 + 70 * random() + 500 * random() ** 12) * (1 + load))
  const luck = random()
  if (luck < 0.006) return { status: 400, text: '{"error":"unknown click id"}', afterMs }
  if (luck < 0.008) return { status: 404, text: '{"error":"the offer is closed"}', afterMs }
  if (luck < 0.025) return { status: 503, text: 'Service Unavailable', afterMs }
  return { status: 200, text: '{"ok":true}', afterMs }
}
