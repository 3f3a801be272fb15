import { once } from 'node:events'
import type { AddressInfo } from 'node:net'
import { type ParsedMail, simpleParser } from 'mailparser'
import { SMTPServer, type SMTPServerOptions } from 'smtp-server'
import { expect, onTestFinished } from 'vitest'
import { eventually } from './wait.ts'

export type Mail = ParsedMail & { recipients: string[]; secure: boolean }

export function smtpError(responseCode: number, message: string) {
  return Object.assign(new Error(message), { responseCode })
}

/** An SMTP server on loopback that notes what it is sent. `answer` may throw an `smtpError`, or never resolve. */
export async function startMailServer(answer: (mail: Mail) => unknown = () => {}, options: SMTPServerOptions = {}) {
  const received: Mail[] = []
  let connections = 0
  const server = new SMTPServer({
    authOptional: true,
    allowInsecureAuth: true,
    disabledCommands: ['STARTTLS'],
    disableReverseLookup: true,
    closeTimeout: 10,
    logger: false,
    onConnect(_session, done) {
      connections++
      done()
    },
    async onData(stream, { envelope, secure }, done) {
      const recipients = envelope.rcptTo.map(({ address }) => address)
      try {
        const mail = { ...(await simpleParser(stream)), recipients, secure }
        received.push(mail)
        await answer(mail)
        done(null, `Ok: queued as Q${received.length}`)
      } catch (error) {
        done(error)
      }
    },
    ...options,
  })
  server.on('error', () => {})
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => new Promise<void>((closed) => server.close(closed)))
  const { port } = server.server.address() as AddressInfo
  return {
    url: `smtp://127.0.0.1:${port}`,
    port,
    received,
    connections: () => connections,
    async waitFor(count: number) {
      await eventually(() => expect(received.length).toBeGreaterThanOrEqual(count))
      return received
    },
  }
}
