import { endpointNames, endpointPaths, type EndpointName } from '../mcp/endpoint.ts';

/** An endpoint's identity as an OAuth resource, and the audience of its tokens. */
export const resourceUrl = (issuer: string, endpoint: EndpointName): string =>
  issuer + endpointPaths[endpoint];

export const resourceMetadataPath = (endpoint: EndpointName): string =>
  `/.well-known/oauth-protected-resource${endpointPaths[endpoint]}`;

/** The endpoint that `resource` names, whatever the case of its host, with or without a trailing slash. */
export function endpointAt(issuer: string, resource: string): EndpointName | undefined {
  const named = URL.parse(resource)?.href.replace(/\/$/, '');
  return endpointNames.find((endpoint) => new URL(resourceUrl(issuer, endpoint)).href === named);
}
