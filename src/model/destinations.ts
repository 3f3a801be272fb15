export interface Mailbox {
  name: string
  address: string
}

/** A name without spaces cannot be folded, and a header's line must stay under 998 characters. */
const MAX_NAME_LENGTH = 256
const ADDRESS = /^[^\s\p{C}@<>()[\]\\,;:"]{1,64}@(?=.{1,189}$)[\p{L}\p{M}\p{N}-]+(?:\.[\p{L}\p{M}\p{N}-]+)*$/u

/**
 * `ada@example.com` or `Ada <ada@example.com>`. All before the last `<` is the name, commas too, so that an event's
 * text can never add a recipient, as it could through a parser of address lists.
 */
export function readMailbox(written: string): Mailbox | undefined {
  const text = written.trim()
  const opening = text.endsWith('>') ? text.lastIndexOf('<') : -1
  const address = opening < 0 ? text : text.slice(opening + 1, -1).trim()
  const name = text
    .slice(0, Math.max(opening, 0))
    .trim()
    .replace(/^"([^"]*)"$/, '$1')
  return ADDRESS.test(address) ? { name: name.slice(0, MAX_NAME_LENGTH).toWellFormed(), address } : undefined
}

/** An exchange's name holds no `/`. */
export function amqpUrl(exchange: string, routingKey: string): string {
  return `amqp:${exchange}/${routingKey}`
}

export function readAmqpUrl(url: string): { exchange: string; routingKey: string } {
  const slash = url.indexOf('/')
  return { exchange: url.slice('amqp:'.length, slash), routingKey: url.slice(slash + 1) }
}
