export interface Mailbox {
  name: string
  address: string
}

const ADDRESS = /^[^\s\p{C}@<>()[\]\\,;:"]{1,64}@(?=.{1,189}$)[\p{L}\p{N}-]+(?:\.[\p{L}\p{N}-]+)*$/u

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
    .replace(/^"(.*)"$/s, '$1')
  return ADDRESS.test(address) ? { name, address } : undefined
}

/** An exchange's name holds no `/`. */
export function amqpUrl(exchange: string, routingKey: string): string {
  return `amqp:${exchange}/${routingKey}`
}

export function readAmqpUrl(url: string): { exchange: string; routingKey: string } {
  const slash = url.indexOf('/')
  return { exchange: url.slice('amqp:'.length, slash), routingKey: url.slice(slash + 1) }
}
