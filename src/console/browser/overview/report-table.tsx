import type { JSX } from 'preact'
import type { ReportReply } from '../../../admin/reports/schemas.ts'
import { formatCount } from '../kit/values.tsx'
import { FirstFew } from './first-few.tsx'

export const DIMENSION_TITLES = { day: 'Day', brand: 'Brand', source: 'Source', watcher: 'Watcher' }

const FACT_TITLES: Record<string, string> = {
  verdicts: 'Events',
  decisions: 'Decisions',
  postbacks: 'Postbacks',
  receipts: 'Receipts',
}
/** Shown only when they have a count, to leave room for the others. */
const RARE_COLUMNS = ['postbacks_cancelled', 'postbacks_expired', 'postbacks_superseded']

export function ReportTable({ report }: { report: ReportReply }): JSX.Element {
  const { by, totals } = report
  const columns = report.columns.filter(
    ({ id, fact }) => totals[id] || !(RARE_COLUMNS.includes(id) || fact === 'receipts'),
  )
  const facts = [...new Set(columns.map(({ fact }) => fact))]
  const classOf = (index: number): string =>
    columns[index]?.fact === columns[index - 1]?.fact ? 'number' : 'number report-first'
  const cells = (counts: Record<string, number>): JSX.Element[] =>
    columns.map(({ id }, index) => (
      <td key={id} class={`${classOf(index)} ${counts[id] ? '' : 'muted'}`}>
        {formatCount(counts[id] ?? 0)}
      </td>
    ))

  return (
    <FirstFew items={by.length > 0 ? report.items : []} few={200}>
      {(rows) => (
        <table class="report-table" aria-label="Report">
          <thead>
            <tr>
              {(by.length > 0 ? by.map((name) => DIMENSION_TITLES[name]) : ['Period']).map((title) => (
                <th key={title} rowSpan={2}>
                  {title}
                </th>
              ))}
              {facts.map((fact) => (
                <th
                  key={fact}
                  class="report-first report-fact"
                  colSpan={columns.filter((one) => one.fact === fact).length}
                >
                  {FACT_TITLES[fact] ?? fact}
                </th>
              ))}
            </tr>
            <tr>
              {columns.map(({ id, title }, index) => (
                <th key={id} class={classOf(index)}>
                  {title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr key={JSON.stringify(by.map((name) => row[name]))}>
                {by.map((name) => (
                  <th key={name} scope="row" title={row[name]}>
                    {row[name] || <span class="muted">Unknown</span>}
                  </th>
                ))}
                {cells(row.counts)}
              </tr>
            ))}
          </tbody>
          <tfoot>
            <tr>
              <th scope="row" colSpan={Math.max(1, by.length)}>
                Total
              </th>
              {cells(totals)}
            </tr>
          </tfoot>
        </table>
      )}
    </FirstFew>
  )
}
