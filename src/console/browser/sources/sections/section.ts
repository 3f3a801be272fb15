import type { FunctionComponent } from 'preact'
import type { Value, ValueObject } from '../../../../rules/json.ts'
import { objectOf } from '../../data/values.ts'
import type { Slot } from '../../form/slot.ts'

export interface SectionProps {
  item: ValueObject
  /** The item before this edit. */
  stored: ValueObject
  /** A source's platform, whose settings apply where the source has none. */
  platform: ValueObject | undefined
  /** Changes those keys and no others. Undefined removes a key. */
  change(changes: Record<string, Value | undefined>): void
  /** What the last save found wrong at or under a path. */
  errorAt(...path: (string | number)[]): string | undefined
}

export interface Section {
  title: string
  about: string
  Fields: FunctionComponent<SectionProps>
  /** Turns what was typed into what is stored, such as by completing a field's name. */
  tidy?(item: ValueObject): ValueObject
}

/** The item as a slot, for the controls that the Watcher's form has too. */
export function slotOf({ item, change }: SectionProps): Slot {
  const removed = Object.fromEntries(Object.keys(item).map((key) => [key, undefined]))
  return { path: [], value: item, inherited: undefined, set: (value) => change({ ...removed, ...objectOf(value) }) }
}
