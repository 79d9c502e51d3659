-- Requests about a buffer.

local M = {}

--- Calls `on_result` with the answer and the client. A failure is shown to the user.
function M.ask(buffer, method, params, on_result)
  local client = vim.lsp.get_clients({ name = "shapelens", bufnr = buffer })[1]
  if not client then
    return vim.notify("shapelens is not attached to this buffer", vim.log.levels.WARN)
  end
  params.uri = vim.uri_from_bufnr(buffer)
  client:request(method, params, function(failure, result)
    if failure then
      vim.notify("shapelens: " .. failure.message, vim.log.levels.ERROR)
    elseif result and on_result then
      on_result(result, client)
    end
  end, buffer)
end

return M
