-- The console's sessions. They are here so that an operator can sign in and pause while the admin database is away.
create table fanpost.sessions (
  digest text primary key, -- of the cookie, keyed with the admin token, so that changing it ends them all
  token_hash text, -- of a named token; null for the admin token
  expires_at timestamptz not null
);
