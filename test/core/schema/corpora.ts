/** Runs contracts on third-party data. The tests assert on these results; the benchmark prints them. */
import Ajv2020 from 'ajv/dist/2020';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { compileContract } from '../../../core/schema/compileContract';
import { readToolDefinitions } from '../../../core/schema/toolDefinitions';
import { ContractError } from '../../../core/schema/types';
import { isObject } from '../../../core/base/json';
import { readProposals } from '../../../core/proposal/readProposals';
import { DEFAULT_SIZE_LIMITS } from '../../../core/proposal/types';

const DATA = join(__dirname, '../../../../shared/data');
export const hasData = existsSync(DATA);

export const DRAFTS = {
	draft7: 'http://json-schema.org/draft-07/schema#',
	'draft2019-09': 'https://json-schema.org/draft/2019-09/schema',
	'draft2020-12': 'https://json-schema.org/draft/2020-12/schema',
};

const compile = (schema, strict) =>
	compileContract(schema, { strict, dropNulls: false, normalize: {}, redact: [] });
const readJson = (...path) => JSON.parse(readFileSync(join(DATA, ...path), 'utf8'));
const readLines = (file) =>
	gunzipSync(readFileSync(join(DATA, file)))
		.toString()
		.trim()
		.split('\n')
		.map((line) => JSON.parse(line));

export function runSuite(draft, { folder = '', strict = false } = {}) {
	const directory = join('json-schema-test-suite', draft, folder);
	const result = { total: 0, right: 0, notLoaded: [], validRefused: [], invalidAccepted: [] };
	for (const file of readdirSync(join(DATA, directory)).filter((name) => name.endsWith('.json'))) {
		for (const { schema, description, tests } of readJson(directory, file)) {
			result.total += tests.length;
			let contract;
			try {
				contract = compile(
					isObject(schema) ? { $schema: DRAFTS[draft], ...schema } : schema,
					strict,
				);
			} catch (error) {
				if (!(error instanceof ContractError)) throw error;
				result.notLoaded.push(...tests.map(() => `${file}: ${error.message}`));
				continue;
			}
			for (const test of tests) {
				const checked = contract.check(test.data);
				const name = `${file}: ${description}: ${test.description}`;
				if (checked.ok === test.valid) result.right++;
				else if (checked.ok) result.invalidAccepted.push(name);
				else result.validRefused.push(`${name}: ${checked.message}`);
			}
		}
	}
	return result;
}

const contractsOf = (list) =>
	new Map(readToolDefinitions(list).map(({ name, input }) => [name, compile(input, true)]));

/** Compiling waits for the first check, so loading alone would not show a failure. */
const countWorking = (contracts) =>
	[...contracts.values()].filter((contract) => contract.check([]).issues[0].rule === 'type').length;

export function runGithub() {
	const contracts = contractsOf(readJson('github-mcp/tools.json'));
	return { tools: contracts.size, working: countWorking(contracts) };
}

export function runAirline() {
	const contracts = contractsOf(readJson('airline/tools.json'));
	const proposals = readLines('airline/conversations.jsonl.gz')
		.flatMap(({ messages }) => messages.filter((message) => message.tool_calls?.length))
		.flatMap((message) => readProposals(message, { limits: DEFAULT_SIZE_LIMITS }).proposals);
	const refused = proposals
		.map((call) => (call.ok ? contracts.get(call.tool).check(call.arguments) : call.refusal))
		.filter((checked) => !checked.ok)
		.map(({ message }) => message);
	return {
		tools: contracts.size,
		working: countWorking(contracts),
		calls: proposals.length,
		refused,
	};
}

const BFCL_TYPES = { dict: 'object', float: 'number', tuple: 'array', any: undefined };

function fromBfcl(schema) {
	const node = {
		...schema,
		type: schema.type in BFCL_TYPES ? BFCL_TYPES[schema.type] : schema.type,
	};
	if (node.items) node.items = fromBfcl(node.items);
	if (node.properties) {
		const fields = Object.entries(node.properties).map(([key, field]) => [key, fromBfcl(field)]);
		node.properties = Object.fromEntries(fields);
	}
	return node;
}

/** An answer lists the accepted values of each field; "" means that it may be left out. */
function firstAnswer(answer) {
	if (Array.isArray(answer)) return answer.map(firstAnswer);
	if (!isObject(answer)) return answer;
	return Object.fromEntries(
		Object.entries(answer).flatMap(([key, accepted]) => {
			const value = Array.isArray(accepted) ? accepted.find((one) => one !== '') : accepted;
			return value === undefined ? [] : [[key, firstAnswer(value)]];
		}),
	);
}

export function runBfcl() {
	const cases = ['simple', 'multiple'].flatMap((set) => readLines(`bfcl/live_${set}.jsonl.gz`));
	const result = { tools: 0, working: 0, answers: 0, refused: 0, disputed: [] };
	const plainAjv = new Ajv2020({ strict: false, logger: false });
	for (const { id, function: functions, ground_truth: answers } of cases) {
		const tools = functions.map((tool) => ({ ...tool, parameters: fromBfcl(tool.parameters) }));
		const contracts = contractsOf(tools);
		result.tools += contracts.size;
		result.working += countWorking(contracts);
		for (const [name, answer] of answers.flatMap(Object.entries)) {
			const args = firstAnswer(answer);
			const checked = contracts.get(name).check(args);
			const asWritten = tools.find((tool) => tool.name === name).parameters;
			result.answers++;
			if (!checked.ok) result.refused++;
			if (checked.ok !== plainAjv.validate(asWritten, args)) {
				result.disputed.push(`${id}: ${checked.message ?? 'accepted'}`);
			}
		}
	}
	return result;
}

export function suiteGroups(draft) {
	const directory = join('json-schema-test-suite', draft);
	const files = readdirSync(join(DATA, directory)).filter((name) => name.endsWith('.json'));
	return files.flatMap((file) => readJson(directory, file));
}

/** The tools of GitHub's server, the airline and BFCL. */
export function realSchemas() {
	const bfcl = ['simple', 'multiple']
		.flatMap((set) => readLines(`bfcl/live_${set}.jsonl.gz`))
		.flatMap((line) => line.function)
		.map((tool) => ({ name: tool.name, input: fromBfcl(tool.parameters) }));
	const lists = ['github-mcp', 'airline'].map((folder) => readJson(folder, 'tools.json'));
	return [...lists.flatMap((list) => readToolDefinitions(list)), ...bfcl];
}
