import { PERSONAL_TENANT } from '../../microsoft/authority.ts';
import { OWN_FILES_SCOPE, SHAREPOINT_SCOPES } from '../../microsoft/scopes.ts';

export interface SimulatedUser {
  name: string;
  username: string;
  objectId: string;
  tenantId: string;
}

export const CLIENT_ID = '0a1b2c3d-0000-4000-8000-00000000c11e';
const WORK_TENANT = '0a1b2c3d-0000-4000-8000-000000007e4a';

export const OIDC_SCOPES = ['openid', 'profile', 'email', 'offline_access'];
export const GRAPH_SCOPES = [
  'Notes.Read',
  'Notes.ReadWrite',
  'Notes.Read.All',
  'Notes.ReadWrite.All',
  ...SHAREPOINT_SCOPES,
  OWN_FILES_SCOPE,
];

/** The owner of the simulated notebooks, and somebody else of the same kind. */
export function usersOf(kind: 'work' | 'personal'): { owner: SimulatedUser; other: SimulatedUser } {
  const [tenantId, domain] =
    kind === 'work' ? [WORK_TENANT, 'contoso.example'] : [PERSONAL_TENANT, 'outlook.example'];
  const user = (name: string, serial: number) => ({
    name,
    username: `${name.split(' ')[0]?.toLowerCase()}@${domain}`,
    objectId: `0a1b2c3d-0000-4000-8000-00000000000${serial}`,
    tenantId,
  });
  return { owner: user('Robin Vale', 1), other: user('Sam Okafor', 2) };
}

export const isPersonal = (user: SimulatedUser): boolean => user.tenantId === PERSONAL_TENANT;

/** Whether the user may sign in under this segment of the authority. */
export function admits(tenant: string, user: SimulatedUser): boolean {
  return ['common', user.tenantId, isPersonal(user) ? 'consumers' : 'organizations'].includes(tenant);
}

export const knowsTenant = (tenant: string): boolean =>
  ['common', 'organizations', 'consumers', WORK_TENANT, PERSONAL_TENANT].includes(tenant);

/** The port is ignored for `localhost` alone; scheme, host and path must always match. */
export function isRegistered(redirectUri: string, registered: string[]): boolean {
  const url = URL.parse(redirectUri);
  if (url?.hostname === 'localhost') url.port = '';
  return registered.some((candidate) => new URL(candidate).href === url?.href);
}
