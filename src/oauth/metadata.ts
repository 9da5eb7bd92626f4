import type { OAuthMetadata, OAuthProtectedResourceMetadata } from '@modelcontextprotocol/sdk/shared/auth.js';
import type { EndpointName } from '../mcp/endpoint.ts';
import { resourceUrl } from './resources.ts';

const clientAuthentication = ['client_secret_basic', 'client_secret_post'];

const resourceNames: Record<EndpointName, string> = {
  main: 'OneNote',
  onenote: 'OneNote (read-only)',
  sharepoint: 'SharePoint (read-only)',
  research: 'OneNote for research (read-only)',
};

/** RFC 8414. It offers no registration and no public clients, because the client secret is the only lock. */
export const serverMetadata = (issuer: string): OAuthMetadata => ({
  issuer,
  authorization_endpoint: `${issuer}/authorize`,
  token_endpoint: `${issuer}/token`,
  revocation_endpoint: `${issuer}/revoke`,
  response_types_supported: ['code'],
  response_modes_supported: ['query'],
  grant_types_supported: ['authorization_code', 'refresh_token'],
  code_challenge_methods_supported: ['S256'],
  scopes_supported: ['offline_access'],
  token_endpoint_auth_methods_supported: clientAuthentication,
  revocation_endpoint_auth_methods_supported: clientAuthentication,
  authorization_response_iss_parameter_supported: true,
});

/** RFC 9728. It names no scope: the resource alone decides what a token opens. */
export const resourceMetadata = (issuer: string, endpoint: EndpointName): OAuthProtectedResourceMetadata => ({
  resource: resourceUrl(issuer, endpoint),
  resource_name: resourceNames[endpoint],
  authorization_servers: [issuer],
  bearer_methods_supported: ['header'],
});
