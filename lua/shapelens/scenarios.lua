-- Choosing what gives a buffer its real sizes, and whether hints show them.

local ask = require("shapelens.server").ask
local M = {}

--- With the name of a class, an input is offered for that one alone.
function M.choose(buffer, name)
  ask(buffer, "shapelens/scenarios", {}, function(found)
    local items = {}
    for _, program in ipairs(found.programs) do
      local label = program.title .. (program.isCurrent and " (current)" or "")
      table.insert(items, { label = label, choice = { program = program.title, path = program.path } })
    end
    for _, model in ipairs(found.models) do
      if not name or model.name == name then
        table.insert(items, { label = "An input for " .. model.name, model = model })
      end
    end
    table.insert(items, { label = "Automatic", choice = {} })
    local function label_of(item)
      return item.label
    end
    vim.ui.select(items, { prompt = "Where the real sizes come from", format_item = label_of }, function(item)
      if item and item.model then
        vim.ui.input({ prompt = item.label .. ": ", default = item.model.input }, function(input)
          if input then
            ask(buffer, "shapelens/choose", { model = item.model.name, input = input })
          end
        end)
      elseif item then
        ask(buffer, "shapelens/choose", item.choice)
      end
    end)
  end)
end

--- The server says so if it does not know the value.
function M.show_sizes(sizes)
  for _, client in ipairs(vim.lsp.get_clients({ name = "shapelens" })) do
    client.settings = vim.tbl_deep_extend("force", client.settings, { shapelens = { hints = { sizes = sizes } } })
    client:notify("workspace/didChangeConfiguration", { settings = client.settings })
  end
end

return M
