import type { FACTS } from './tally-facts.ts'

export interface Column {
  /** Its name in the API and in CSV. */
  id: string
  title: string
  fact: keyof typeof FACTS
  /** The fact's values that it counts. */
  values: string[]
}

/** A report's columns, in order. The API, the CSV and the page all follow this list. */
export const COLUMNS: Column[] = [
  column('verdicts', 'events_accepted', 'Accepted', 'accepted'),
  column('verdicts', 'events_duplicate', 'Duplicate', 'duplicate'),
  column('verdicts', 'events_rejected', 'Rejected', 'rejected'),
  column('decisions', 'decisions_matched', 'Matched', 'matched'),
  column('decisions', 'decisions_unmatched', 'Unmatched', 'unmatched'),
  column('decisions', 'decisions_limited', 'Limited', 'limited'),
  column('decisions', 'decisions_error', 'Error', 'error'),
  column('postbacks', 'postbacks_delivered', 'Delivered', 'delivered'),
  column('postbacks', 'postbacks_waiting', 'Waiting', 'pending', 'sending'),
  column('postbacks', 'postbacks_failed', 'Failed', 'failed'),
  column('postbacks', 'postbacks_cancelled', 'Cancelled', 'cancelled'),
  column('postbacks', 'postbacks_expired', 'Expired', 'expired'),
  column('postbacks', 'postbacks_superseded', 'Superseded', 'superseded'),
  column('receipts', 'receipts_received', 'Received', 'received'),
  column('receipts', 'receipts_bounced', 'Bounced', 'bounced'),
  column('receipts', 'receipts_soft_bounced', 'Soft-bounced', 'soft_bounced'),
  column('receipts', 'receipts_complained', 'Complained', 'complained'),
]

function column(fact: Column['fact'], id: string, title: string, ...values: string[]): Column {
  return { id, title, fact, values }
}
