import { endpointPaths } from '../mcp/endpoint.ts';

/** `secret` is shown as it is, so for a real one pass words that say where to find it. */
export function howToConnect({
  url,
  clientId,
  secret,
}: {
  url: string;
  clientId: string;
  secret: string;
}): string {
  const main = url + endpointPaths.main;
  const hosted = url.startsWith('https:')
    ? `Settings > Connectors > Add custom connector. Enter ${main},
  and the client id and secret under Advanced settings.`
    : `These call from the internet. Put an HTTPS tunnel in front and set MCP_PUBLIC_URL to it, or deploy to
  Cloud Run. On this computer, Claude Desktop can start "onenote-mcp stdio" instead.`;

  return `onenote-mcp is ready.

  OneNote                ${main}
  OneNote, read-only     ${url}${endpointPaths.onenote}
  SharePoint, read-only  ${url}${endpointPaths.sharepoint}
  Client id              ${clientId}
  Client secret          ${secret}

Claude Code (asks for the secret; then sign in with /mcp)
  claude mcp add --transport http onenote ${main} --client-id ${clientId} --client-secret

Claude on the web, desktop and phone
  ${hosted}

VS Code, Cursor, ChatGPT and others
  Give the client the URL, id and secret, and add its redirect URL to MCP_OAUTH_REDIRECT_URIS.
`;
}
