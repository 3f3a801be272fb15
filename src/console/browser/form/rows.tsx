import { ArrowDown, ArrowUp, Plus, X } from 'lucide-preact'
import type { ComponentChildren, JSX } from 'preact'
import type { Value } from '../../../rules/json.ts'
import { listOf, objectOf } from '../data/values.ts'
import { IconButton } from '../kit/icon-button.tsx'
import { FieldName, UniqueName } from './fields.tsx'
import { Mistake } from './groups.tsx'
import { at, moved, type Slot } from './slot.ts'

export function ListRows(props: {
  slot: Slot
  noun: string
  blank: Value
  ordered?: boolean
  boxed?: boolean
  children: (slot: Slot) => ComponentChildren
}): JSX.Element {
  const { slot, noun } = props
  const list = listOf(slot.value)
  return (
    <div class="w-rows">
      {list.map((_, index) => (
        <div key={index} class={props.boxed ? 'w-line w-box' : 'w-line'}>
          <div class="w-rows">{props.children(at(slot, index))}</div>
          {props.ordered && <Order index={index} count={list.length} move={(by) => slot.set(moved(list, index, by))} />}
          <IconButton icon={X} label={`Remove the ${noun}`} onClick={() => at(slot, index).set(undefined)} />
        </div>
      ))}
      <Mistake slot={slot} keys={[...list.keys()]} />
      <AddButton noun={noun} onClick={() => slot.set([...list, props.blank])} />
    </div>
  )
}

/** Names with values. Those in `except` are shown elsewhere. */
export function NamedRows(props: {
  slot: Slot
  noun: string
  nameLabel?: string
  suggestions?: string[] | undefined
  except?: string[]
  isFixed?: (name: string) => boolean
  children: (slot: Slot, name: string) => ComponentChildren
}): JSX.Element {
  const { slot, noun, except = [] } = props
  const entries = Object.entries(objectOf(slot.value))
  const names = entries.map(([name]) => name)
  const rename = (from: string, to: string): void =>
    slot.set(Object.fromEntries(entries.map(([name, value]) => [name === from ? to : name, value])))
  return (
    <div class="w-rows">
      {names
        .filter((name) => !except.includes(name))
        .map((name, index) => (
          <div key={index} class="w-line w-named">
            <UniqueName
              label={props.nameLabel ?? 'Name'}
              hideLabel
              value={name}
              taken={[...names, ...except]}
              suggestions={props.suggestions}
              disabled={props.isFixed?.(name)}
              onChange={(to) => rename(name, to)}
            />
            {props.children(at(slot, name), name)}
            <IconButton icon={X} label={`Remove the ${noun} ${name}`} onClick={() => at(slot, name).set(undefined)} />
          </div>
        ))}
      <Mistake slot={slot} keys={[...names, ...except]} />
      <AddButton noun={noun} disabled={names.includes('')} onClick={() => at(slot, '').set('')} />
    </div>
  )
}

export function Order(props: { index: number; count: number; move(by: -1 | 1): void }): JSX.Element | null {
  const { index, count, move } = props
  if (count < 2) return null
  return (
    <>
      <IconButton icon={ArrowUp} label="Move up" disabled={index === 0} onClick={() => move(-1)} />
      <IconButton icon={ArrowDown} label="Move down" disabled={index === count - 1} onClick={() => move(1)} />
    </>
  )
}

export function AddButton({ noun, ...rest }: { noun: string; disabled?: boolean; onClick(): void }): JSX.Element {
  return (
    <button type="button" class="quiet small w-add" {...rest}>
      <Plus size={14} /> Add {/^[aeiou]/.test(noun) ? 'an' : 'a'} {noun}
    </button>
  )
}

export function FieldList({ slot, noun, label }: { slot: Slot; noun: string; label: string }): JSX.Element {
  return (
    <>
      {slot.value !== undefined && <h4>{label}</h4>}
      <ListRows slot={slot} noun={noun} blank="">
        {(field) => <FieldName slot={field} label={label} hideLabel />}
      </ListRows>
    </>
  )
}
