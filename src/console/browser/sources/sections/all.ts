import type { ValueObject } from '../../../../rules/json.ts'
import { ApiError } from '../../data/api.ts'
import { duplicatesSection, requiredSection } from './fields.tsx'
import { generalSection } from './general.tsx'
import { contractSection, receiptsSection } from './notifications.tsx'
import { readerSection } from './reader.tsx'
import type { Section, SectionProps } from './section.ts'
import { secretsSection, signatureSection } from './signature.tsx'
import { addressesSection, rateSection, replySection } from './traffic.tsx'

/** A platform's defaults for its sources. A new setting needs a Section and a line here. */
export const PLATFORM_SECTIONS: Section[] = [
  generalSection,
  requiredSection,
  duplicatesSection,
  signatureSection,
  secretsSection,
  addressesSection,
  rateSection,
  replySection,
  contractSection,
  receiptsSection,
]

/** A source that is read has its database first. */
export function sourceSections({ outbox, cdc }: ValueObject): Section[] {
  return PLATFORM_SECTIONS.toSpliced((outbox ?? cdc) ? 0 : PLATFORM_SECTIONS.length, 0, readerSection)
}

export function tidied(sections: Section[], item: ValueObject): ValueObject {
  return sections.reduce((result, { tidy }) => tidy?.(result) ?? result, item)
}

export function errorsOf(error: Error | null): SectionProps['errorAt'] {
  const problems = error instanceof ApiError ? error.errors : []
  return (...path) => problems.find((problem) => path.every((step, index) => problem.path[index] === step))?.message
}
