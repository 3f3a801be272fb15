import { type Dispatcher, errors } from 'undici'
import { BlockedAddressError } from '../../../network/address-guard.ts'
import { formatDuration } from '../../../rules/duration.ts'
import { describeError } from '../../../runtime/log.ts'
import { type NoReply, notSent, type OutgoingRequest, type Reply, type SendError, type SendResult } from '../channel.ts'

const MAX_REPLY_BYTES = 65_536

/**
 * One request under one deadline, from the name's lookup to the reply's last byte. Redirects are not followed.
 * A reply whose body is too long, too slow or broken off is still a reply.
 */
export function send(dispatcher: Dispatcher, request: OutgoingRequest, timeoutMs: number): Promise<SendResult> {
  const url = URL.canParse(request.url) ? new URL(request.url) : undefined
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    return Promise.resolve(notSent('invalid_request', 'the URL is not an http(s) URL once its secrets are filled in'))
  }

  return new Promise((resolve) => {
    let running: Dispatcher.DispatchController | undefined
    let head: Pick<Reply, 'status' | 'headers'> | undefined
    const chunks: Buffer[] = []
    let size = 0
    let ended = false

    const end = (failure?: NoReply): void => {
      if (ended) return
      ended = true
      clearTimeout(deadline)
      const text = Buffer.concat(chunks).toString('utf8', 0, MAX_REPLY_BYTES)
      if (head)
        resolve({
          kind: 'reply',
          status: head.status,
          headers: head.headers,
          text,
          receivedAt: Date.now(),
          brokenOff: failure,
        })
      else resolve(failure ?? silence('network_error', 'the reply had no status'))
    }
    const silence = (error: SendError, message: string): NoReply => ({
      kind: 'no_reply',
      error,
      message,
      written: running !== undefined,
    })
    const deadline = setTimeout(() => {
      end(silence('timeout', `no ${running ? 'reply' : 'connection'} within ${formatDuration(timeoutMs)}`))
      running?.abort(new errors.RequestAbortedError())
    }, timeoutMs)

    dispatcher.dispatch(
      {
        origin: url.origin,
        path: url.pathname + url.search,
        method: request.method,
        headers: request.headers,
        body: request.body,
        idempotent: false,
      },
      {
        onRequestStart(controller) {
          if (ended) controller.abort(new errors.RequestAbortedError())
          else running = controller
        },
        onResponseStart(_controller, status, headers) {
          if (status >= 200) head = { status, headers }
        },
        onResponseData(controller, chunk) {
          chunks.push(chunk)
          size += chunk.length
          if (size <= MAX_REPLY_BYTES) return
          end()
          controller.abort(new errors.RequestAbortedError())
        },
        onResponseEnd: () => end(),
        onResponseError: (_controller, error) => end(silence(classify(error), describeError(error))),
      },
    )
  })
}

function classify(error: Error): SendError {
  if (error instanceof BlockedAddressError) return 'address_blocked'
  if (error instanceof errors.InvalidArgumentError || error instanceof errors.NotSupportedError)
    return 'invalid_request'
  return error instanceof errors.ConnectTimeoutError ? 'timeout' : 'network_error'
}
