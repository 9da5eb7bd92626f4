/** The tenant that every personal Microsoft account belongs to. */
export const PERSONAL_TENANT = '9188040d-6c67-4c5b-b112-36a304b66dad';

/** A tenant's authority on the configured host. Personal accounts can be refreshed only at `/consumers`. */
export function tenantAuthority(configured: string, tenantId: string): string {
  const tenant = tenantId === PERSONAL_TENANT ? 'consumers' : tenantId;
  return new URL(tenant, configured).href;
}
