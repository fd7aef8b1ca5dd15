// Loaded into n8n with --require. In a workflow named "Without NAME", that part of n8n looks changed
// to the package, as after an upgrade. n8n's own code sees it as it is.
const { AsyncLocalStorage } = require('node:async_hooks');
const Module = require('node:module');

const PACKAGE = /n8n-nodes-tool-guard[\\/]dist[\\/]/;
const current = new AsyncLocalStorage();

/** The object, with one field that only the package's code cannot see. */
function hiding(object, [field, ...deeper]) {
	return new Proxy(object, {
		get(target, key, receiver) {
			const value = Reflect.get(target, key, receiver);
			if (key !== field || !PACKAGE.test(new Error().stack.split('\n')[2])) return value;
			return deeper.length > 0 && value ? hiding(value, deeper) : undefined;
		},
	});
}

const FIELDS = {
	runRecord: 'runExecutionData',
	wiring: 'workflow.connectionsBySourceNode',
	queue: 'runExecutionData.executionData.nodeExecutionStack',
	hooks: 'additionalData.hooks',
	agentInput: 'executeData',
	attachedNodes: 'workflow.nodeTypes',
};

const MODULES = {
	langChain: /^@langchain\//,
	requests: /^n8n-core$/,
	tables: /^@n8n\/db$/,
	fileRules: /^n8n-core\/dist/,
};

function changed(context, part) {
	if (part in FIELDS) return hiding(context, FIELDS[part].split('.'));
	if (part !== 'modelLog' || context.getNode().parameters.operation !== 'pretendModel')
		return context;
	const addInputData = (type, [[{ json }]]) =>
		context.addInputData(type, [[{ json: { prompt: json.messages } }]]);
	return Object.create(context, { addInputData: { value: addInputData } });
}

function intercept(prototype) {
	for (const method of ['execute', 'supplyData'].filter((name) => prototype[name])) {
		const own = prototype[method];
		prototype[method] = function (...given) {
			const part =
				/^Without (\w+)/.exec(this.getWorkflow().name)?.[1] ?? process.env.EVERY_RUN_WITHOUT;
			return current.run(part, () => own.apply(changed(this, part), given));
		};
	}
}

/** As if n8n began its runs by another method. */
function skipRunStart(engine) {
	const key = Symbol.for('n8n-nodes-tool-guard.runStart');
	const listener = engine[key];
	if (listener)
		engine[key] = (run, flow) => flow.name?.startsWith('Without runStart') || listener(run, flow);
}

// n8n's Agents ask a public site for the prices of models, and no setting turns that off.
const { fetch: send } = globalThis;
globalThis.fetch = (input, ...rest) =>
	new URL(input.url ?? input).hostname === '127.0.0.1'
		? send(input, ...rest)
		: Promise.reject(new Error('The tests stay on this machine'));

const intercepted = new WeakSet();
const { require: load } = Module.prototype;
Module.prototype.require = function (name) {
	if (PACKAGE.test(this.filename) && MODULES[current.getStore()]?.test(name))
		throw new Error(`Cannot find module '${name}'`);
	const loaded = load.call(this, name);
	if (PACKAGE.test(name) && name.endsWith('.node.js') && !intercepted.has(loaded)) {
		intercepted.add(loaded);
		for (const { prototype } of Object.values(loaded)) intercept(prototype);
		skipRunStart(load.call(this, 'n8n-core').WorkflowExecute.prototype);
	}
	return loaded;
};
