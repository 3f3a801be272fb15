import * as v from 'valibot'
import { parseDuration } from './duration.ts'

const NOT_A_DURATION = 'write a duration with its unit, such as 500ms, 10s, 5m, 6h or 7d'

/** A duration of at most `longest`, as milliseconds. */
export function durationSchema(longest: string, zero?: 'may_be_zero'): v.GenericSchema<string, number> {
  return v.pipe(
    v.string(NOT_A_DURATION),
    v.metadata({ pattern: '^ *(\\d+(\\.\\d+)? *(ms|s|m|h|d) *)+$', examples: ['10s', '5m', '6h'] }),
    v.transform(parseDuration),
    v.number(NOT_A_DURATION),
    v.minValue(zero ? 0 : 1, 'must be longer than zero'),
    v.maxValue(parseDuration(longest) ?? 0, `must be at most ${longest}`),
  )
}
