// Preloaded into n8n, which has no setting for this. After a stall on a busy machine, Node's idle
// timer can fire before it reads a waiting request, and reset it. So only clients close connections.
process
	.getBuiltinModule('node:diagnostics_channel')
	.subscribe('http.server.request.start', ({ server }) => {
		server.keepAliveTimeout = 0;
	});
