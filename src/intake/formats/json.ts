import { isValueObject, JsonError, parseJson, stringifyJson, type Value } from '../../rules/json.ts'
import { type Refused, refuse } from '../arrival.ts'
import { type Batch, type BatchItem, MAX_BATCH_ITEMS, type Parsed, TOO_MANY_ITEMS } from './content.ts'
import { decodeText, isUtf16 } from './text.ts'

const LINE = /\S[^\r\n]*/g
const ITEM_TYPE = 'application/json'

/** An object is an event. A list is a batch, and so are objects on lines of their own, whatever type they came under. */
export function parseJsonBody(text: string): Parsed | Batch {
  const read = readJson(text)
  if ('rejection' in read) return startsWithWholeObject(text) ? parseLines(text, parseLine) : read
  return Array.isArray(read.value) ? asBatch(read.value) : asEvent(read.value)
}

export function parseNdjson(bytes: Buffer, charset: string): Batch | Refused {
  const text = decodeText(bytes, charset, 'the body')
  if (typeof text === 'string') {
    // Read line by line, indented JSON would be lost, and an object nested in it taken for an event.
    const whole = readJson(text)
    if ('rejection' in whole) return parseLines(text, parseLine)
    if (Array.isArray(whole.value)) return asBatch(whole.value)
    return { items: [{ ...asEvent(whole.value), text: text.trim() }], itemType: ITEM_TYPE }
  }
  if (isUtf16(charset) || text.rejection.code !== 400) return text
  // Bad bytes spoil only their own lines.
  return parseLines(bytes.toString('latin1'), (raw) => {
    const line = decodeText(Buffer.from(raw, 'latin1'), charset, 'the line')
    return typeof line === 'string' ? parseLine(line) : { ...line, text: raw }
  })
}

export function readJson(text: string): { value: Value } | Refused {
  try {
    return { value: parseJson(text) }
  } catch (error) {
    if (!(error instanceof JsonError)) throw error
    const hint = text.includes('\0') ? '; if the body is UTF-16, say so in Content-Type: `; charset=utf-16le`' : ''
    return refuse(400, error.reason, `the JSON cannot be read: ${error.message}${hint}`)
  }
}

function asBatch(values: Value[]): Batch | Refused {
  if (values.length > MAX_BATCH_ITEMS) return { rejection: TOO_MANY_ITEMS }
  return { items: values.map((item) => ({ ...asEvent(item), text: stringifyJson(item) })), itemType: ITEM_TYPE }
}

function asEvent(value: Value): Parsed {
  return isValueObject(value) ? { fields: value } : refuse(400, 'not_an_object', 'an event must be a JSON object')
}

function startsWithWholeObject(text: string): boolean {
  const [first = '', second] = text.matchAll(LINE)
  return second !== undefined && parseLine(first[0] ?? '').rejection === undefined
}

function parseLines(text: string, parse: (line: string) => BatchItem): Batch | Refused {
  const items: BatchItem[] = []
  for (const [line] of text.matchAll(LINE)) {
    if (items.length === MAX_BATCH_ITEMS) return { rejection: TOO_MANY_ITEMS }
    items.push(parse(line))
  }
  return { items, itemType: ITEM_TYPE }
}

export function parseLine(line: string): BatchItem {
  const text = line.trim()
  const read = readJson(text)
  return { ...('rejection' in read ? read : asEvent(read.value)), text }
}
