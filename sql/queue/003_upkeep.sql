-- The last run of each recurring task, so that any process can report on it.
create table fanpost.upkeep_runs (
  task text primary key, -- 'sweep' or 'cleanup'
  ran_at timestamptz(3) not null,
  report jsonb not null default '{}',
  discrepancy_at timestamptz(3) -- when a run last found something wrong
);

-- Rows with a step left and no live job to take it. The sweep gives each a new one.
-- With statistics from when both sides were empty, the planner would compare every row with every job.
-- It keeps to one core, because deliveries need the others.
create function fanpost.find_stranded_rows()
returns table (kind text, id uuid, job_id uuid, watcher text, finished_at timestamptz, not_before timestamptz)
language sql stable set enable_nestloop = off set max_parallel_workers_per_gather = 0 as $$
select unfinished.*
from (
  select 'events' as kind, id, job_id, null as watcher, finished_at, null as not_before
  from fanpost.events
  where archived_at is null
  union all
  select 'postbacks', id, job_id, watcher, finished_at, greatest(due_at, lease_until)
  from fanpost.postbacks
  where archived_at is null
  union all
  select 'receipts', id, job_id, null, finished_at, null
  from fanpost.receipts
  where archived_at is null
) as unfinished
where not exists (select from pgboss.job where job.id = unfinished.job_id and job.state <= 'active')
$$;

create view fanpost.stranded_rows as select * from fanpost.find_stranded_rows();

-- Jobs that have failed, have come back, or have been due for a minute: one row for each event or postback in them.
create view fanpost.stuck_jobs as
select job.name as queue, job.id as job_id, job.state, job.retry_count,
       job.created_on, job.start_after, job.output ->> 'message' as error,
       coalesce(events.id, postbacks.event_id) as event_id, postbacks.id as postback_id, postbacks.watcher,
       coalesce(events.status, postbacks.status) as status, watcher_states.pause_cause
from pgboss.job
left join lateral jsonb_path_query(job.data, 'strict $.** ? (@ like_regex "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$")') as member(id) on true
left join fanpost.events on events.id = (member.id #>> '{}')::uuid
left join fanpost.postbacks on postbacks.id = (member.id #>> '{}')::uuid
left join fanpost.watcher_states on watcher_states.watcher = postbacks.watcher
where (job.name in ('fanout', 'delivery', 'archive') or starts_with(job.name, 'delivery/'))
  and job.state <> 'completed'
  and (job.state in ('retry', 'failed', 'cancelled') or job.retry_count > 0 or job.start_after < now() - interval '1 minute');
