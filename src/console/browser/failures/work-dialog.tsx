import { useQuery } from '@tanstack/preact-query'
import type { JSX } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import type { Operation, Selection, Submission } from '../../../admin/operations/schemas.ts'
import { countOf, describeSkipped, PATHS, WORK, warnOfRepeats } from '../../../admin/operations/wording.ts'
import { api } from '../data/api.ts'
import { queryClient, useAction, useApi, useFullAccess } from '../data/queries.ts'
import { Dialog } from '../kit/dialog.tsx'
import { SelectField } from '../kit/inputs.tsx'
import { Failure, Loaded, Notice } from '../kit/states.tsx'
import { showOverlay } from './overlay.tsx'
import { OperationProgress, StopButton } from './progress.tsx'

interface WorkProps {
  kind: Operation['kind']
  selection: Selection
}

const TITLES = { replay: 'Replay postbacks', cancel: 'Cancel waiting postbacks', reroute: 'Route events again' }
const EXPLANATIONS = {
  stored: 'The same request with the same Idempotency-Key, and today’s secrets. It uses no limit.',
  rebuilt: 'A new request with a new Idempotency-Key, so the recipient cannot tell it is a repeat. It uses no limit.',
  cancel: 'They will not be sent. A cancelled postback can still be replayed.',
  reroute: 'Only the Rules that erred run again, as they are today. Their limits apply.',
}

export function WorkButton({
  label,
  primary,
  ...work
}: WorkProps & { label?: string; primary?: boolean }): JSX.Element | null {
  if (!useFullAccess()) return null
  const open = (): void => showOverlay((close) => <WorkDialog {...work} onClose={close} />)
  return (
    <button type="button" class={primary ? 'primary' : undefined} onClick={open}>
      {label ?? WORK[work.kind].verb}
    </button>
  )
}

function WorkDialog({ onClose, ...work }: WorkProps & { onClose(): void }): JSX.Element {
  const [operation, setOperation] = useState<string | null>(null)
  return (
    <Dialog title={TITLES[work.kind]} onClose={onClose}>
      {operation ? (
        <Started id={operation} onClose={onClose} />
      ) : (
        <Confirm {...work} onStarted={setOperation} onClose={onClose} />
      )}
    </Dialog>
  )
}

function Confirm(props: WorkProps & { onStarted(id: string | null): void; onClose(): void }): JSX.Element {
  const { kind, selection } = props
  const [mode, setMode] = useState<'stored' | 'rebuilt'>('stored')
  // One for each time the dialog opens, so that a second click starts nothing. Plain HTTP has no randomUUID.
  const [key] = useState(() => crypto.getRandomValues(new Uint32Array(4)).join('-'))
  const body = kind === 'replay' ? { ...selection, mode } : selection
  const dryRun = useQuery({
    queryKey: ['dry run', key, mode],
    queryFn: ({ signal }) => api<Submission>('POST', `/${PATHS[kind]}`, { body: { ...body, dry_run: true }, signal }),
    staleTime: 'static',
  })
  const start = useAction(async () => {
    const submission = await api<Submission>('POST', `/${PATHS[kind]}`, {
      body,
      headers: { 'idempotency-key': key + mode },
    })
    props.onStarted(submission.operation)
  })
  const count = dryRun.data?.count ?? 0
  return (
    <>
      <Loaded query={dryRun}>
        {({ skipped, may_have_arrived }) => (
          <div role="status">
            <p class="failures-count">{`${countOf(kind, count)} will be ${WORK[kind].past}`}</p>
            {describeSkipped(skipped).map((line) => (
              <p key={line} class="muted">{`Left out: ${line}`}</p>
            ))}
            {may_have_arrived && <Notice tone="warn">{warnOfRepeats(may_have_arrived)}</Notice>}
          </div>
        )}
      </Loaded>
      {kind === 'replay' ? (
        <SelectField
          label="Request"
          hint={EXPLANATIONS[mode]}
          options={[
            ['stored', 'As stored'],
            ['rebuilt', 'Rebuilt with today’s Rule'],
          ]}
          value={mode}
          disabled={start.isPending}
          onChange={(value) => setMode(value === 'rebuilt' ? value : 'stored')}
        />
      ) : (
        <p>{EXPLANATIONS[kind]}</p>
      )}
      <Failure error={start.error} />
      <div class="row end">
        <button type="button" onClick={props.onClose}>
          Back
        </button>
        <button
          type="button"
          class={kind === 'cancel' ? 'danger' : 'primary'}
          disabled={count === 0 || start.isPending}
          onClick={() => start.mutate()}
        >
          {kind === 'reroute' ? `Route ${countOf(kind, count)} again` : `${WORK[kind].verb} ${countOf(kind, count)}`}
        </button>
      </div>
    </>
  )
}

function Started({ id, onClose }: { id: string; onClose(): void }): JSX.Element {
  const [ended, setEnded] = useState(false)
  const query = useApi<Operation>(`/operations/${id}`, {}, { everyMs: ended ? undefined : 500 })
  const finishedAt = query.data?.finished_at
  useEffect(() => {
    if (!finishedAt) return
    setEnded(true)
    void queryClient.invalidateQueries()
  }, [finishedAt])
  return (
    <Loaded query={query}>
      {(operation) => (
        <>
          <OperationProgress operation={operation} />
          {!finishedAt && <p class="muted">It goes on if you close this. Follow it under Operations.</p>}
          <div class="row end">
            <StopButton operation={operation} />
            <button type="button" class="primary" onClick={onClose}>
              {finishedAt ? 'Done' : 'Hide'}
            </button>
          </div>
        </>
      )}
    </Loaded>
  )
}
