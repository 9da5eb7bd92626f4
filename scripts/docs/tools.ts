import { limits, MB } from '../../src/core/limits.ts';
import { endpointNames, endpointPaths, type EndpointName } from '../../src/mcp/endpoint.ts';
import { listedTool, type ToolDescription } from '../../src/mcp/listing.ts';
import type { Effect } from '../../src/mcp/tool.ts';
import { Drive, Item, List, ListItem, Site } from '../../src/sharepoint/model.ts';
import { connectAccountTool } from '../../src/tools/connect.ts';
import { mainTools, readerTools } from '../../src/tools/onenote/index.ts';
import { container, Coverage, freshness, PageRow } from '../../src/tools/onenote/results.ts';
import { researchTools } from '../../src/tools/research.ts';
import { note } from '../../src/tools/shapes.ts';
import { sharePointTools } from '../../src/tools/sharepoint/index.ts';
import { ItemEcho } from '../../src/tools/sharepoint/shapes.ts';
import {
  argumentList,
  code,
  fieldsOf,
  prose,
  resultFields,
  resultText,
  type Fields,
  type Schema,
} from './schemas.ts';

const PREFACE = `## What all tools share

**References.** On \`/mcp\`, an argument that names a page, section, group or notebook takes an id, a pasted OneNote
link, or a path such as \`Work/Projects/Kickoff\`. A container's name is matched exactly (ignoring case and accents), then
without an ordering prefix such as \`03 - \`, then as a substring. If nothing or several things match, the error lists the
candidates. A team's notebook also needs its \`siteId\` or its \`groupId\`, unless it is mirrored or given as a link.

**Cursors.** While a result's \`nextCursor\` is not null, pass it as \`cursor\` to the same tool. It continues the first call,
whatever other arguments come with it, and survives a restart.

**Results.** A result is one JSON text block, repeated as \`structuredContent\`. A tool that can show images sends them after
the JSON, and has no \`structuredContent\`. \`note\` says how a result is partial or approximate, and \`container\` whose
notebooks it is about: ${container.description} Below, a field is a string
unless its type is given, \`?\` marks one that can be null, and a link stands for the fields of a shared shape.

**Limits.** A call answers within 50 seconds, and long text comes ${limits.textPartCharacters.toLocaleString('en')} characters at a time.
These are refused: a request over ${limits.requestBytes / MB} MB, a write over ${limits.writeBytes / MB} MB, a page over ${limits.pageBytes / MB} MB or
nested more than ${limits.nesting} deep, and a document over ${limits.documentBytes / MB} MB (${limits.unpackedBytes / MB} MB unpacked).

**Errors.** A failure is a result with \`isError: true\` and one text, which gives the cause and the next step. Only an unknown
tool is a JSON-RPC error.`;

const endpoints: Record<EndpointName, { title: string; tools: ToolDescription[] }> = {
  main: { title: 'OneNote', tools: mainTools },
  onenote: { title: 'OneNote, read-only', tools: readerTools },
  sharepoint: { title: 'SharePoint, read-only', tools: sharePointTools },
  research: { title: 'OneNote for deep research, read-only', tools: researchTools },
};

const effects: Record<Effect, string | undefined> = {
  read: undefined,
  add: 'Adds to OneNote; absent with `MCP_READ_ONLY`.',
  change: 'Changes OneNote; absent with `MCP_READ_ONLY`.',
  configure: "Writes only to this server's store.",
};

const sharedShapes = [
  ['page row', PageRow.shape, ''],
  [
    'freshness',
    freshness,
    '`source` is `"onenote"` if the answer is live or was just checked, `"mirror"` if it may be behind, and `"best-available"` if part of it comes from a frozen notebook.',
  ],
  [
    'coverage',
    Coverage.shape,
    'What a read across the account looked at. Unless it is `complete`, `note` says what was left out.',
  ],
  ['site', Site.shape, ''],
  ['drive', Drive.shape, ''],
  ['item', Item.shape, 'A file or folder in a drive.'],
  ['item reference', ItemEcho.shape, 'The item that was asked for.'],
  ['list', List.shape, ''],
  ['list item', ListItem.shape, ''],
] as const;

const shapes = sharedShapes.map(([name, shape]): [string, Fields] => [name, resultFields(shape)]);

export function toolsReference(): string {
  const connectAccount = connectAccountTool('main');
  const link = ({ name }: ToolDescription) => `[${code(name)}](#${name})`;
  return [
    '# Tools',
    endpointNames
      .map((name) => {
        const { title, tools } = endpoints[name];
        const all = name === 'research' ? tools : [...tools, connectAccount];
        return `- **${title}** at ${code(endpointPaths[name])}: ${all.map(link).join(', ')}`;
      })
      .join('\n'),
    PREFACE,
    ...endpointNames.flatMap((name) => [`## ${endpoints[name].title}`, ...endpoints[name].tools.map(entry)]),
    '## On every endpoint but `/research/mcp`',
    entry(connectAccount),
    '## Shared shapes',
    ...sharedShapes.map(
      ([name, shape, about]) =>
        `### ${name[0]!.toUpperCase()}${name.slice(1)}\n\n${about}\n\n${fieldsText(resultFields(shape), [])}`,
    ),
  ].join('\n\n');
}

function entry(tool: ToolDescription): string {
  const input: Schema = listedTool(tool).inputSchema;
  const fields = fieldsOf(input);
  // The preface explains these. SharePoint's siteId comes without a groupId, and is another thing.
  const common = [
    ...('groupId' in fields ? ['siteId', 'groupId'] : []),
    ...('cursor' in fields ? ['cursor'] : []),
  ];
  const own = Object.keys(fields).filter((name) => !common.includes(name));
  const bullets = [
    ...argumentList(input, own),
    ...(common.length > 0 ? [`- ${common.map(code).join(', ')}`] : []),
  ];
  return [
    `### ${tool.name}`,
    [prose(tool.description), effects[tool.effect] && `_${effects[tool.effect]}_`].filter(Boolean).join(' '),
    bullets.join('\n'),
    `**Result${tool.showsPictures ? ', before any images' : ''}:** ${fieldsText(resultFields(tool.output.shape), shapes)}`,
  ].join('\n\n');
}

/** The preface explains `note` and `container`. */
function fieldsText(fields: Fields, linked: typeof shapes): string {
  return resultText(fields, linked, [note.description, container.description]);
}
