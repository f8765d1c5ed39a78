# Only the anthropic/ provider forwards the advisor; openai/ emulates it.
# LiteLLM does not translate an alias in the tool's model field, so
# users must name their advisor by its Anthropic id.
model_list:
  - model_name: "claude-*"
    litellm_params:
      model: "anthropic/claude-*"
      api_base: https://api.anthropic.com
      api_key: os.environ/ANTHROPIC_API_KEY
general_settings:
  master_key: os.environ/LITELLM_MASTER_KEY
