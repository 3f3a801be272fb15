import { isNumber, LosslessNumber } from 'lossless-json'
import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { textOf } from '../../../rules/fields.ts'
import type { Value } from '../../../rules/json.ts'
import { listOf } from '../data/values.ts'
import { Checkbox, SelectField, TextField } from '../kit/inputs.tsx'
import { useForm, useMistake } from './context.ts'
import type { Slot } from './slot.ts'
import { isSame } from './slot.ts'

export interface ControlProps {
  slot: Slot
  label: string
  hideLabel?: boolean
  hint?: string | undefined
  placeholder?: string | undefined
}

/** Left empty, the setting is removed, or stays as '' in a row of a list. */
export function Text(
  props: ControlProps & { mono?: boolean; suggestions?: string[]; keepEmpty?: boolean; numeric?: boolean },
): JSX.Element {
  const { slot, keepEmpty, numeric, ...rest } = props
  const change = (text: string): void => {
    if (text === '' && !keepEmpty) slot.set(undefined)
    else slot.set(numeric && isNumber(text) ? new LosslessNumber(text) : text)
  }
  return (
    <TextField {...rest} hint={hintOf(props)} error={useMistake(slot)} value={textOf(slot.value)} onChange={change} />
  )
}

/** The name of a field, such as `payload.click_id`. */
export function FieldName(props: ControlProps & { keepEmpty?: boolean }): JSX.Element {
  return <Text mono keepEmpty suggestions={useForm().fields} placeholder="Choose a field" {...props} />
}

/** Choosing `usual` leaves the key out. */
export function Choice(props: ControlProps & { options: [string, string][]; usual?: string }): JSX.Element {
  const { slot, usual = '', ...rest } = props
  return (
    <SelectField
      {...rest}
      hint={hintOf(props)}
      error={useMistake(slot)}
      value={textOf(slot.value ?? usual)}
      onChange={(value) => slot.set(value === usual ? undefined : value)}
    />
  )
}

export function Switch({ slot, label, usual }: ControlProps & { usual: boolean }): JSX.Element {
  const value = (slot.value ?? usual) === true
  return <Checkbox label={label} value={value} onChange={(on) => slot.set(on === usual ? undefined : on)} />
}

/** A text to compare with. One that could also be a number, true or false offers that choice. */
export function Operand(props: ControlProps & { numeric: boolean }): JSX.Element {
  const { slot, numeric, ...rest } = props
  const text = textOf(slot.value)
  // Remembered, since "12." is no number on the way to 12.5.
  const [wasTyped, setWasTyped] = useState(false)
  const isTyped = typedOf(text) === text ? numeric || wasTyped : typeof slot.value !== 'string'
  const change = (next: string, typed: boolean): void => {
    setWasTyped(typed)
    slot.set(typed ? typedOf(next) : next)
  }
  return (
    <div class="w-line">
      <TextField {...rest} error={useMistake(slot)} value={text} onChange={(next) => change(next, isTyped)} />
      {typedOf(text) !== text && (
        <Comparing typed={isTyped} isNumber={isNumber(text)} onChange={(typed) => change(text, typed)} />
      )}
    </div>
  )
}

/** Several values, one on each line, so that a column of a spreadsheet can be pasted. */
export function Lines(props: ControlProps): JSX.Element {
  const { slot, ...rest } = props
  const values = slot.value === undefined ? [] : listOf([slot.value].flat())
  const [typing, setTyping] = useState<{ text: string; values: Value[] }>()
  const text = typing && isSame(typing.values, values) ? typing.text : values.map(textOf).join('\n')
  const isTyped = values.length > 0 && values.every((value) => typeof value !== 'string')
  const change = (next: string): void => {
    const lines = next.split('\n').filter((line) => line.trim() !== '')
    const read = lines.map(
      (line) => values.find((value) => textOf(value) === line) ?? (isTyped ? typedOf(line.trim()) : line.trim()),
    )
    setTyping({ text: next, values: read })
    slot.set(read)
  }
  const retype = (typed: boolean): void => slot.set(values.map(textOf).map((line) => (typed ? typedOf(line) : line)))
  return (
    <div class="w-line">
      <TextField
        placeholder="One on each line"
        {...rest}
        rows={1}
        error={useMistake(slot)}
        value={text}
        onChange={change}
      />
      {values.length > 0 && values.map(textOf).every(isNumber) && (
        <Comparing typed={isTyped} isNumber onChange={retype} />
      )}
    </div>
  )
}

/** A name that must differ from its neighbours'. While it does not, the draft keeps the last one that did. */
export function UniqueName(props: {
  label: string
  hideLabel?: boolean
  value: string
  taken: string[]
  suggestions?: string[] | undefined
  error?: string | undefined
  disabled?: boolean
  onChange(name: string): void
}): JSX.Element {
  const { taken, onChange, ...rest } = props
  const [held, setHeld] = useState<string>()
  const isTaken = (name: string): boolean => name !== props.value && taken.includes(name)
  // An object sorts a key of digits first, which would move the row away in the middle of typing.
  const change = (name: string): void => {
    const waits = isTaken(name) || /^\d+$/.test(name)
    setHeld(waits ? name : undefined)
    if (!waits) onChange(name)
  }
  const settle = (): void => {
    if (held !== undefined && !isTaken(held)) onChange(held)
    setHeld(undefined)
  }
  const error = held !== undefined && isTaken(held) ? 'is taken; choose another' : props.error
  return (
    <div class="w-name" onFocusOut={settle}>
      <TextField {...rest} mono placeholder={props.label} value={held ?? props.value} error={error} onChange={change} />
    </div>
  )
}

export function hintOf({ slot, hint, hideLabel }: ControlProps): string | undefined {
  const isInherited = slot.inherited !== undefined && isSame(slot.value, slot.inherited)
  return isInherited && !hideLabel ? `Inherited. ${hint ?? ''}` : hint
}

function Comparing(props: { typed: boolean; isNumber: boolean; onChange(typed: boolean): void }): JSX.Element {
  return (
    <div class="w-fit">
      <SelectField
        label="Compare as"
        hideLabel
        value={props.typed ? 'typed' : 'text'}
        options={[
          ['text', 'as text'],
          ['typed', props.isNumber ? 'as a number' : 'as yes or no'],
        ]}
        onChange={(kind) => props.onChange(kind === 'typed')}
      />
    </div>
  )
}

export function typedOf(text: string): Value {
  if (text === 'true' || text === 'false') return text === 'true'
  return isNumber(text) ? new LosslessNumber(text) : text
}
