import { Command, Option } from 'commander';
import { version } from '../core/version.ts';

/** Each command loads its code when it runs, so none pays for the others. */
export const program = new Command('onenote-mcp')
  .description(
    'Lets Claude read, search and edit your OneNote, handwriting included, and read your SharePoint.',
  )
  .version(version)
  .showHelpAfterError('Add --help to see what is accepted.')
  .addHelpText(
    'after',
    '\nSettings are environment variables, described in docs/settings.md. "demo" needs none.',
  );

const filesOption = () =>
  new Option(
    '--files <path>',
    "read OneNote's own files in place of an account: a folder, .one, .onepkg or .zip; repeatable",
  ).argParser((path, earlier: string[] | undefined) => [...(earlier ?? []), path]);

program.hook('preAction', async (_, command) => {
  const { files } = command.opts();
  if (files) process.env.ONENOTE_FILES = (await import('../config/values.ts')).joinPaths(files);
});

program
  .command('demo')
  .description('take a tour of a simulated account, with no Microsoft sign-in')
  .option('--serve', 'stay up, and print how to connect a client')
  .action(async (options) => (await import('./demo.ts')).demo(options));

program
  .command('bootstrap')
  .description('sign in to Microsoft')
  .option('--device-code', 'sign in with a code, where there is no browser')
  .option('--team-notebooks', 'also ask for the notebooks of sites and groups')
  .option('--section-files', 'also ask to read all your files, to fill the mirror in minutes')
  .option('--sharepoint', 'also ask to read SharePoint and OneDrive')
  .action(async (options) => (await import('./bootstrap.ts')).bootstrap(options));

program
  .command('serve')
  .description('run the HTTP server, with OAuth')
  .addOption(filesOption())
  .action(async () => (await import('./serve.ts')).serve());

program
  .command('stdio')
  .description('serve the tools over standard input and output, to a client that starts this program')
  .addOption(filesOption())
  .addOption(
    new Option('--connector <name>', 'serve a read-only set of tools').choices(['onenote', 'sharepoint']),
  )
  .action(async ({ connector = 'main' }) => (await import('./stdio.ts')).stdio(connector));

program
  .command('call')
  .description('run one tool, print its result and save its images in ./onenote-output')
  .addOption(filesOption())
  .argument('<tool>', "the tool's name, such as search_pages")
  .argument('[json]', `its arguments, such as '{"query":"budget"}'`)
  .action(async (tool, json) => (await import('./call.ts')).call(tool, json));

program
  .command('sync')
  .description('fill the mirror, waiting out the hourly limit; safe to interrupt')
  .addOption(filesOption())
  .option('--rebuild', 'drop the copy first; the sign-in, selection, transcripts, history and trash stay')
  .action(async (options) => (await import('./sync.ts')).sync(options));

program
  .command('export')
  .description(
    'write the notebooks to a folder of Markdown that opens in Obsidian; safe to interrupt and repeat',
  )
  .argument('<dir>', 'the folder to write to')
  .option('--notebook <name>', 'only this notebook: a name, id or link')
  .addOption(filesOption())
  .action(async (dir, options) => (await import('./export.ts')).exportCommand(dir, options));

program
  .command('doctor')
  .description('check the settings, the store, the sign-in and one page, and change nothing')
  .addOption(filesOption())
  .option('--json', 'print the report as JSON')
  .action(async (options) => (await import('./doctor.ts')).doctor(options));

const connections = program.command('connections').description('list or revoke approved MCP clients');
connections
  .command('list')
  .description('list the connections')
  .action(async () => (await import('./connections.ts')).list());
connections
  .command('revoke')
  .description('stop a connection from renewing its access')
  .argument('<id>', 'an id from "connections list"')
  .action(async (id) => (await import('./connections.ts')).revoke(id));

const trash = program.command('trash').description('list or export the pages kept from deletes and moves');
trash
  .command('list')
  .description('list the kept pages')
  .action(async () => (await import('./trash.ts')).list());
trash
  .command('export')
  .description('write a kept page to a folder')
  .argument('<id>', 'an id from "trash list"')
  .argument('<dir>', 'the folder to write to')
  .action(async (id, dir) => (await import('./trash.ts')).exportPage(id, dir));
