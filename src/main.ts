#!/usr/bin/env node
import { boundHeap } from './runtime/heap.ts'

if (['start', 'intake', 'worker', 'admin'].includes(process.argv[2] ?? '')) boundHeap()
// Loaded only now, because bounding the heap may start the process afresh.
await import('./cli/run.ts')
