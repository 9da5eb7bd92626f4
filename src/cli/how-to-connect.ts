import { endpointPaths } from '../mcp/endpoint.ts';

interface Details {
  url: string;
  clientId: string;
  /** Shown as it is, so for a real one pass words that say where to find it. */
  secret: string;
}

/** The addresses and the client, and the command that adds them to Claude Code as `name`. */
export function connectionDetails(name: string, { url, clientId, secret }: Details): string {
  const main = url + endpointPaths.main;
  return `  OneNote                ${main}
  OneNote, read-only     ${url}${endpointPaths.onenote}
  SharePoint, read-only  ${url}${endpointPaths.sharepoint}
  ChatGPT deep research  ${url}${endpointPaths.research}
  Client id              ${clientId}
  Client secret          ${secret}

Claude Code (asks for the secret; then sign in with /mcp)
  claude mcp add --transport http ${name} ${main} --client-id ${clientId} --client-secret`;
}

export function howToConnect(details: Details): string {
  const hosted = details.url.startsWith('https:')
    ? `Settings > Connectors > Add custom connector. Enter ${details.url}${endpointPaths.main},
  and the client id and secret under Advanced settings.`
    : `These call from the internet. Put an HTTPS tunnel in front and set MCP_PUBLIC_URL to it, or deploy to
  Cloud Run. On this computer, Claude Desktop can start "onenote-mcp stdio" instead.`;

  return `onenote-mcp is ready.

${connectionDetails('onenote', details)}

Claude on the web, desktop and phone
  ${hosted}

VS Code, Cursor, ChatGPT and others
  Give the client the URL, id and secret, and add its redirect URL to MCP_OAUTH_REDIRECT_URIS.
`;
}
