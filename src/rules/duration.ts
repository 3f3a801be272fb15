const UNIT_MS: Record<string, number> = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 }
const TERM = /(\d+(?:\.\d+)?) *(ms|s|m|h|d) */g

/** `500ms`, `10s`, `1h30m`, `90d` as milliseconds. A bare number is not a duration: its unit would be a guess. */
export function parseDuration(text: string): number | undefined {
  const trimmed = text.trim()
  if (trimmed === '' || trimmed.replace(TERM, '') !== '') return undefined
  let total = 0
  for (const [, amount, unit = ''] of trimmed.matchAll(TERM)) total += Number(amount) * (UNIT_MS[unit] ?? 0)
  return Math.round(total)
}

export function formatDuration(ms: number): string {
  let rest = Math.round(ms)
  let text = ''
  for (const [unit, size] of Object.entries(UNIT_MS)) {
    if (rest >= size) text += `${Math.floor(rest / size)}${unit}`
    rest %= size
  }
  return text || '0s'
}
