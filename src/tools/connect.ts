import { z } from 'zod';
import type { EndpointName } from '../mcp/endpoint.ts';
import { defineTool, type Tool } from '../mcp/tool.ts';
import { LINK_MINUTES, type Connector } from '../microsoft/connect.ts';
import type { Access } from '../microsoft/scopes.ts';

const NEEDS: Record<EndpointName, Access> = {
  main: { notes: 'write' },
  onenote: { notes: 'read' },
  sharepoint: { notes: 'none', sharepoint: true },
  research: { notes: 'read' },
};

export function connectAccountTool(endpoint: EndpointName): Tool<{ connector: Connector }> {
  return defineTool({
    name: 'connect_account',
    title: 'Connect the Microsoft account',
    description:
      'Returns a link for the user to open and sign in to Microsoft. Use it when an error asks for a sign-in or a permission. Once an account is connected, only that account is accepted.',
    // Making a link changes nothing; the person who follows it does.
    effect: 'read',
    input: z.strictObject({
      teamNotebooks: z.boolean().optional().describe('Also ask for access to site and group notebooks.'),
      sectionFiles: z
        .boolean()
        .optional()
        .describe(
          "Also ask for Files.Read: fills the mirror in minutes, but opens all the user's files. Ask them first.",
        ),
    }),
    output: z.object({
      connect_url: z.string().describe(`Lasts ${LINK_MINUTES} minutes and works once.`),
      instructions: z.string(),
    }),
    async run(extras, { connector }: { connector: Connector }) {
      const { url, redirectUri } = await connector.link({ ...NEEDS[endpoint], ...extras });
      const local = redirectUri.startsWith('http:');
      return {
        connect_url: url,
        instructions: [
          `Give the user this link to open in a browser${local ? ' on the computer that runs this server' : ''}.`,
          `Do not fetch it yourself: it works once, within ${LINK_MINUTES} minutes.`,
          'When the page says that the account is connected, repeat the call that failed.',
          `If Microsoft shows AADSTS50011, the app registration needs the "Mobile and desktop" redirect ${local ? redirectUri.replace(/:\d+/, '') : redirectUri}`,
        ].join(' '),
      };
    },
  });
}
