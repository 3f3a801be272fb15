import type { Terms } from '../../model/terms.ts'
import { at, type Context, checkFields, report } from '../context.ts'
import { digest } from '../counters.ts'
import { formatDuration } from '../duration.ts'
import type { Fields } from '../fields.ts'
import type { RateOutput } from './schemas.ts'

/** The Rules' rates by name: a shared one's id, or else `WATCHER/RULE`, with its `by` fields. */
export type Rates = Map<string, RateOutput>

/** A postback keeps only its rates' names, so that a new count or period holds for those that wait too. */
export function compileRates(
  own: RateOutput[],
  owner: string,
  rates: Rates,
  context: Context,
): (fields: Fields) => Terms['rates'] {
  const stems = own.map(({ id, by = [] }) => id ?? [owner, ...by.map(({ text }) => text)].join('/'))
  const names = stems.map((stem, index) => {
    const earlier = stems.slice(0, index).filter((other) => other === stem).length
    return earlier === 0 || own[index]?.id ? stem : `${stem}/${earlier + 1}`
  })
  const named = own.map((rate, index) => {
    const name = names[index] ?? ''
    const { by = [] } = rate
    const here = at(context, index)
    checkFields(by, at(here, 'by'))

    const first = rates.get(name) ?? rate
    rates.set(name, first)
    if (names.indexOf(name) < index) {
      report(here, 'has the id of an earlier rate of this Rule; give it one of its own')
    } else if (describeRate(first) !== describeRate(rate)) {
      report(
        here,
        `shares its id with a rate of ${describeRate(first)}; make the two alike, or give them different ids`,
      )
    }
    return { name, by }
  })
  return (fields) =>
    named.map(({ name, by }) => ({ name, group: by.length > 0 ? digest('', by, fields, 'a rate’s `by`') : '' }))
}

function describeRate({ count, per, by }: RateOutput): string {
  return `${count} per ${formatDuration(per)}${by ? ` with ${by.length} in \`by\`` : ''}`
}
