import ky from 'ky'
import type { Log } from '../../runtime/log.ts'
import { Loops } from '../../runtime/loop.ts'
import type { Service } from '../../runtime/service.ts'
import { asSent, makeSample, pickSource, requestOf, type Sample } from './samples.ts'

const MEAN_GAP_MS = 8000

/** Sends what sets off today's troubles, and then an event every few seconds. */
export function startTraffic(intakeUrl: string, key: string, log: Log): Service {
  const waiting = openingSamples()
  return new Loops(log).start('sending sample events', async () => {
    if (waiting.length === 0) waiting.push(...asSent(makeSample(pickSource(Math.random), Math.random), Math.random))
    const sample = waiting.shift()
    if (sample) await send(intakeUrl, key, sample)
    return waiting.length > 0 ? 0 : MEAN_GAP_MS * (0.25 + 1.5 * Math.random())
  })
}

/** Enough for the affiliate's breaker to open, and for the CRM to refuse its token. */
function openingSamples(): Sample[] {
  const sale = { status: 'approved', affiliate_id: '17' }
  return [
    ...Array.from({ length: 4 }, () => makeSample('affise-acme', Math.random, sale)),
    ...Array.from({ length: 3 }, () => makeSample('storefront-northwind', Math.random)),
  ]
}

async function send(intakeUrl: string, key: string, sample: Sample): Promise<void> {
  const { method, query, body } = requestOf(sample)
  const headers = { 'x-api-key': key, ...(body && { 'content-type': 'application/json' }) }
  const url = `${intakeUrl}/v1/events/${sample.platform}/${sample.brand}?${query}`
  await ky(url, { method, headers, body, throwHttpErrors: false, retry: 0 }).text()
}
